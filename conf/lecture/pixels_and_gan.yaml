number: 7
claim: For paired pictures, pixel loss with a GAN beats either alone.
idea: >-
  The task is to fill an outline with one of six inks, and the outline does not say which. A pixel loss hedges
  between them. A GAN alone commits to an ink, but nothing holds it to the true picture.
formula: G lowers  −log D(a, G(a)) + λ |G(a) − b|
common: model=pix2pix model.noise_size=0 trainer.max_steps=1000 trainer.val_check_interval=1000
arms:
  both: {label: Pixel loss and GAN}
  pixel: {label: "Control: pixel loss alone", overrides: model.gan=0}
  gan: {label: "Control: GAN alone", overrides: model.pixel=0}
tests:
  - {score: translation_error, arm: both, beats: pixel}
  - {score: translation_error, arm: both, beats: gan}
scores:
  translation_error: the sum of the next two
  pixel_error: mean distance from the true picture
  target_distance: distance between translated and real patches
figures:
  a_to_b: "Rows: the input, the translation, the truth."
full:
  needs: [facades]
  common: experiment=facades data.path={data}/facades trainer.max_steps=20000
