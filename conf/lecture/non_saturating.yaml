number: 2
part: Generative adversarial networks
claim: The non-saturating loss keeps G's gradient alive where the minimax loss loses it.
idea: >-
  Early in training D rejects every fake with confidence. There the game's own loss for G, \(\log(1 - D)\), is flat,
  so G is told almost nothing just when it has most to learn. The loss \(-\log D\) asks for the same thing, and is
  steepest there.
equations:
  With \(D = \sigma(s)\), the minimax loss has a slope that vanishes as \(D \to 0\): \frac{d}{ds} \log(1 - D) = -D
  The slope of the non-saturating loss does not: \frac{d}{ds} (-\log D) = -(1 - D)
setup: >-
  To make D confident, it first trains on digits against a G that is held still. Both losses then start from that
  same pair, and G takes plain gradient steps, so that its progress shows the gradient's size.
common: >-
  model=gan preset=none data=digits network=mlp regulariser=none module.lr=3e-4 module.ema_decay=0.99
  module.updates.generator.optimizer=sgd trainer.val_check_interval=1000 trainer.log_every_n_steps=10
arms:
  head_start:
    label: "The start: only D has trained"
    overrides: module.updates.generator.lr_factor=0 trainer.max_steps=200
  non_saturating:
    label: Non-saturating loss
    overrides: objective=non_saturating module.updates.generator.lr=0.1 trainer.max_steps=1000
    after: head_start
  minimax:
    label: "Control: minimax loss"
    overrides: objective=minimax module.updates.generator.lr=0.1 trainer.max_steps=1000
    after: head_start
tests:
  - {score: gradient_norm/generator, goal: max, logarithmic: true, arm: non_saturating, beats: minimax}
scores:
  gradient_norm/generator: the size of G's gradient at the last step
  watch/D(fake): D's mean score of G's pictures at the end, before the sigmoid
  swd: distance between generated and real digits
  variety: how far a sample is from the nearest other, where real pictures have 1
figures:
  samples: What G draws at the end.
charts:
  - diagram: generator_losses
    caption: The two losses. G starts in the grey band or left of it, where only one of them has a slope.
  - of: {gradient_norm/generator: size of G's gradient}
    logarithmic: true
    caption: The same networks, from the moment that they are given different losses.
explanation:
  - >-
    Under the minimax loss, D ends by scoring G's pictures at {{minimax.watch/D(fake)}}, far out on the flat part of the curve.
    G's gradient is {{minimax.gradient_norm/generator}}, so G stays where it began and still draws grey noise. Under the other
    loss, the gradient is {{non_saturating.gradient_norm/generator}}, and G learns strokes.
  - >-
    The winner is no good generator, though. It draws only a few kinds of digit, again and again: its
    variety is {{non_saturating.variety}}, where real digits have 1. That
    is mode collapse. Neither loss rewards variety, so G may move all of its samples to whatever D likes at the moment.
    A live gradient is needed, and is not enough.
note: Adam rescales small gradients, so with Adam a minimax generator often escapes all the same.
