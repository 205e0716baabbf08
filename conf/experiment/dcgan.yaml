# @package _global_
# The standard DCGAN at 64x64 (Radford et al., 2016), for a GPU.
# Give data.path: a folder of pictures, such as the homework's anime faces.
defaults:
  - override /model: gan
  - override /data: folder
  - override /preset: gan_folder
  - override /preset: gan_folder
  - override /network: dcgan
  - override /objective: non_saturating
  - override /regulariser: none

data:
  size: 64
  channels: 3
  batch_size: 128
model:
  code_size: 100
  augment: []
  network:
    width: 64
    decoder_norm: batch
    encoder_norm: batch
    init_std: 0.02
module:
  lr: 2e-4
  betas: [0.5, 0.999]
  ema_decay: 0.999
  updates:
    discriminator:
      lr_factor: 1.0
      repeats: 1
trainer:
  max_steps: 20000
