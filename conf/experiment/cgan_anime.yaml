# @package _global_
# Faces with the hair and eye colours asked for, at 64x64, on a GPU.
# Give data.path and data.labels, a table with rows such as "8,aqua hair aqua eyes".
defaults:
  - override /model: cgan
  - override /data: folder
  - override /preset: gan_folder
  - override /preset: gan_folder
  - override /network: dcgan

data:
  size: 64
  batch_size: 64
  flip: true
model:
  code_size: 64
  label_size: 16
  augment: [colour, shift]
  network:
    width: 64
    decoder_activation: leaky_relu
module:
  lr: 5e-4
  ema_decay: 0.998
evaluation:
  score: frechet_classifier
trainer:
  max_steps: 7000
