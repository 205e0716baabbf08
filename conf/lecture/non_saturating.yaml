number: 2
claim: The non-saturating loss keeps G's gradient alive where the minimax loss loses it.
idea: >-
  Early in training D rejects every fake with confidence. There log(1 − D) is flat and log D is steep. To bring
  that about, D first trains against a G that is held still. Both losses then start from that same pair, and G
  takes plain gradient steps, so that its progress shows the gradient's size.
formula: |-
  With D = sigmoid(s), the slope of the minimax loss log(1 − D) is −D, which vanishes as D → 0.
  The slope of the non-saturating loss −log D is −(1 − D), which does not.
common: >-
  model=gan preset=none data=digits network=mlp regulariser=none module.lr=3e-4 module.ema_decay=0.99
  module.updates.generator.optimizer=sgd trainer.val_check_interval=1000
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
  swd: distance between generated and real digits
figures:
  samples: What G draws at the end.
note: Adam rescales small gradients, so with Adam a minimax generator often escapes all the same.
