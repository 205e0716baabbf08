# @package _global_
# WGAN-GP at 64x64 (Gulrajani et al., 2017), for a GPU.
# Give data.path: a folder of pictures, such as the homework's anime faces.
defaults:
  - override /model: gan
  - override /data: folder
  - override /preset: gan_folder
  - override /preset: gan_folder
  - override /network: dcgan
  - override /objective: wasserstein
  - override /regulariser: gradient_penalty

data:
  size: 64
  channels: 3
  batch_size: 64
model:
  code_size: 100
  augment: []
  network:
    width: 64
    decoder_norm: batch
    encoder_norm: layer  # batch norm would tie one item's slope to the others
    init_std: 0.02
module:
  lr: 1e-4
  betas: [0.0, 0.9]
  ema_decay: 0.999
  updates:
    discriminator:
      lr_factor: 1.0
      repeats: 5
trainer:
  max_steps: 20000
