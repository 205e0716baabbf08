# @package _global_
# WGAN at 64x64, with clipping and RMSprop (Arjovsky et al., 2017).
# Give data.path: a folder of pictures, such as the homework's anime faces.
defaults:
  - override /model: gan
  - override /data: folder
  - override /preset: gan_folder
  - override /preset: gan_folder
  - override /network: dcgan
  - override /objective: wasserstein
  - override /regulariser: clipping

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
    encoder_norm: batch
    init_std: 0.02
module:
  optimizer: rmsprop
  lr: 5e-5
  ema_decay: 0.999
  updates:
    discriminator:
      lr_factor: 1.0
      repeats: 5
trainer:
  max_steps: 20000
