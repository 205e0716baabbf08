# @package _global_
# The lecture's algorithm to the letter, with the classic MLPs on MNIST.
defaults:
  - override /model: gan
  - override /data: mnist
  - override /network: mlp
  - override /objective: non_saturating
  - override /regulariser: none
  - override /preset: none

data:
  batch_size: 64
model:
  code_size: 100
  augment: []
  network:
    decoder_widths: [128, 256, 512, 1024]
    encoder_widths: [512, 256]
module:
  lr: 2e-4
  betas: [0.5, 0.999]
  ema_decay: 0.999
  updates:
    discriminator:
      lr_factor: 1.0
trainer:
  max_steps: 50000
