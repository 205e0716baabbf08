number: 5
part: Conditional generation
claim: Supervised regression gives a blurry mean; a conditional GAN gives sharp, varied answers.
idea: >-
  One label \(c\) has many right pictures \(x\). Squared error is lowest at their mean, which is none of them. A
  discriminator rejects the mean, and accepts any one of the right pictures.
equations:
  Regression minimises: \mathbb{E} \, \| x - G(c, z) \|^2
  and whatever the noise \(z\) is, its best answer is: G(c, z) = \mathbb{E}[x \mid c]
setup: The same generator learns to draw a digit from its label, once against a discriminator and once by squared error.
common: data=digits trainer.max_steps=1000 trainer.val_check_interval=200
arms:
  cgan: {label: Conditional GAN, overrides: model=cgan}
  supervised: {label: "Control: regression", overrides: model=supervised}
tests:
  - {score: swd, arm: cgan, beats: supervised}
  - {score: recall_classifier, arm: cgan, beats: supervised}
scores:
  swd: distance between generated and real patches, which blur raises
  variety: how far a sample is from the nearest other, where real pictures have 1
  recall_classifier: share of real digits that lie among the samples
  condition_match: share of samples that show the digit asked for
figures:
  samples: Each column asks for one digit, and each row has other noise.
charts:
  - of: {variety: variety of the samples}
    caption: Regression learns to ignore its noise.
explanation:
  - >-
    Read down a column. The GAN writes the digit in several hands. Regression repeats one soft picture, the average of
    all the ways to write it: its variety is {{supervised.variety}}, against the GAN's {{cgan.variety}}, and it covers
    {{supervised.recall_classifier:%}} of the real digits, against {{cgan.recall_classifier:%}}. More training would not help, since
    this picture is the best answer that squared error has.
  - >-
    You can read the blurs, but the classifier agrees with only {{supervised.condition_match:%}} of them. It learned from real
    digits, and no real digit looks like the average of them.
real:
  needs: [anime/images, anime/tags.csv]
  common: data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv data.size=64 evaluation.samples=256
  arms:
    cgan: >-
      model=cgan module.schedule=linear module.decay_from=0.7 module.ema_decay=0.998
      trainer.max_steps=4000 trainer.val_check_interval=1000
    supervised: model=supervised network=resize_conv data.batch_size=16 trainer.max_steps=500
  setup: >-
    A generator learns to draw a face from its hair and eye colours, once against a discriminator and once by squared error.
  scores:
    swd: distance between generated and real patches, which blur raises
    variety: how far a sample is from the nearest other, where real pictures have 1
    recall_classifier: share of real faces that lie among the samples
    condition_match: share of samples with both of the colours asked for
  figures:
    samples: Each column asks for a hair colour, and each row for an eye colour.
  explanation:
    - >-
      Many faces have blue hair and red eyes, and they differ in pose, fringe and expression. Regression draws their mean: one
      soft face, tinted as asked, in every cell. Its distance from real patches is {{supervised.swd}}, against the GAN's
      {{cgan.swd}}, and it covers {{supervised.recall_classifier:%}} of the real faces, against {{cgan.recall_classifier:%}}.
    - >-
      The colours are right in {{supervised.condition_match:%}} of the blurs and {{cgan.condition_match:%}} of the GAN's faces.
      Colour survives averaging, so that score cannot see the failure.
full:
  needs: [anime/images, anime/tags.csv]
  common: >-
    preset=none data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv
    trainer.max_steps=30000
