number: 11
part: PixelRNN and WaveNet
claim: Clustered one-hot colours beat RGB regression.
idea: >-
  The next pixel may be red or may be blue. Regression must answer with one colour, and settles on a dull one
  between them. A choice among clustered colours can say "red or blue", and then commit to one.
equations:
  From the network's output \(f\), a palette gives any mixture of colours: P(\text{colour } k) = \text{softmax}(f)_k
  Least squares gives one bump, around their mean: \text{colour} \sim N(f, \sigma^2)
setup: The same PixelRNN learns digits in six inks, with each of the two outputs.
common: >-
  model=pixel_rnn data=colour_digits data.size=14 model.network.layers=2 data.batch_size=8
  trainer.max_steps=400 trainer.val_check_interval=400 trainer.log_every_n_steps=20 evaluation.samples=256
arms:
  palette: {label: One of N colours}
  regression: {label: "Control: RGB regression", overrides: model.output=regression}
tests:
  - {score: colour_distance, arm: palette, beats: regression}
scores:
  colour_distance: distance between the colours of generated and of real pixels
figures:
  samples: Pictures drawn from nothing.
charts:
  - of: {colour_distance: distance from the real colours}
    by: seed
    caption: A dot for each seed.
explanation:
  - >-
    With a palette, the first coloured pixel settles the ink, the rest mostly follow it, and the background is black. Its colours are
    {{palette.colour_distance}} from the real ones.
  - >-
    Regression's are {{regression.colour_distance}} away. At the edge of a stroke the next pixel is either black or bright, and its one bump sits
    between the two, on a colour that never occurs. The same noise is added to every pixel, sure or not, and each wrong pixel then misleads the next.
real:
  needs: [pokemon]
  common: >-
    model=pixel_rnn data=palette data.path={data}/pokemon data.flip=true data.batch_size=8 model.network.layers=2
    evaluation.samples=128 trainer.max_steps=1200 trainer.val_check_interval=600
  setup: The same PixelRNN learns the lecture's sprites, with each of the two outputs. The palette is the lecture's, of 167 colours.
  explanation:
    - >-
      At a sprite's edge, the next pixel is either background or outline. The palette gives each its chance, and draws one of them.
      Regression aims between them and adds noise, and each such pixel then misleads the next. Its colours are
      {{regression.colour_distance}} from the real ones, against {{palette.colour_distance}}.
full:
  needs: [pokemon]
  common: experiment=sprites_pixel_rnn data.path={data}/pokemon
