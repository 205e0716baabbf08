number: 5
claim: Supervised regression gives a blurry mean; a conditional GAN gives sharp, varied answers.
idea: >-
  One label has many right pictures. Squared error is lowest at their mean, which is none of them. A
  discriminator rejects the mean, and accepts any one of the right pictures.
formula: The G that minimises E ‖x − G(c, z)‖² is E[x | c], whatever z is.
common: data=digits trainer.max_steps=1000 trainer.val_check_interval=1000
arms:
  cgan: {label: Conditional GAN, overrides: model=cgan}
  supervised: {label: "Control: regression", overrides: model=supervised}
tests:
  - {score: swd, arm: cgan, beats: supervised}
  - {score: recall_classifier, arm: cgan, beats: supervised}
scores:
  swd: distance between generated and real patches, which blur raises
  recall_classifier: share of real digits that lie among the samples, a measure of variety
  condition_match: share of samples that show the digit asked for
figures:
  samples: Each column asks for one digit.
full:
  needs: [anime/images, anime/tags.csv]
  common: >-
    preset=none data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv
    trainer.max_steps=30000
