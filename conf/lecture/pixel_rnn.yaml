number: 10
part: PixelRNN and WaveNet
claim: PixelRNN completes pictures with 50% or 75% hidden, and beats the frequency baseline.
idea: >-
  Predict each pixel from all those before it, which needs no labels. To finish a picture, keep its first pixels and
  draw the rest one at a time. The control knows only how common each colour is.
equations:
  The chain rule, which is exact: |-
    P(x) = P(x_1) \, P(x_2 \mid x_1)
    \, P(x_3 \mid x_1, x_2) \cdots
  The score, for a picture of \(T\) pixels: \text{bits per pixel} = -\frac{1}{T} \log_2 P(x)
setup: A small Row LSTM learns digits of 14 by 14 pixels, each in one of six inks.
common: >-
  model=pixel_rnn data=colour_digits data.size=14 model.network.layers=2 data.batch_size=8
  trainer.max_steps=400 trainer.val_check_interval=400 trainer.log_every_n_steps=20 evaluation.samples=256
arms:
  pixel_rnn: {label: PixelRNN}
tests:
  - {score: bits_per_pixel, arm: pixel_rnn, beats: pixel_rnn, their_score: frequency_bits_per_pixel}
scores:
  bits_per_pixel: how surprised the model is by unseen pictures
  frequency_bits_per_pixel: the same for the control
figures:
  completions_half_hidden: "Half hidden. From the top: an unseen picture, the part shown, and four endings."
  completions_three_quarters_hidden: Three quarters hidden.
charts:
  - of: {bits_per_pixel: PixelRNN, frequency_bits_per_pixel: The colours' frequencies}
    by: seed
    axis: bits for a pixel of an unseen picture
    caption: The difference is what the earlier pixels tell about the next.
explanation:
  - >-
    Knowing only the colours' frequencies, a pixel costs {{pixel_rnn.frequency_bits_per_pixel}} bits. Knowing the pixels before it,
    it costs {{pixel_rnn.bits_per_pixel}}: once an ink has appeared the other five are ruled out, and a stroke tends to go on.
  - >-
    The endings keep the ink and continue the strokes, but differ from each other and from the original. The model draws one of
    the many endings that could follow, and the less it is shown, the more they differ. Each pixel is drawn once and never
    revised, so after so short a training many endings are no digit at all.
real:
  needs: [pokemon]
  common: >-
    model=pixel_rnn data=palette data.path={data}/pokemon data.flip=true data.batch_size=8 model.network.layers=2
    evaluation.samples=128 trainer.max_steps=1200 trainer.val_check_interval=600
  setup: A small Row LSTM learns the lecture's sprites, of 20 by 20 pixels in 167 colours.
  explanation:
    - >-
      Knowing only the colours' frequencies, a pixel costs {{pixel_rnn.frequency_bits_per_pixel}} bits. Knowing the pixels before it,
      it costs {{pixel_rnn.bits_per_pixel}}: the background goes on, and a body keeps its few colours.
    - >-
      The endings differ from each other and from the original, as they should. The model draws one of the many endings that
      could follow, and has never seen this sprite. From so few pictures it learns colours and outlines, and little anatomy.
full:
  needs: [pokemon]
  common: experiment=sprites_pixel_rnn data.path={data}/pokemon
