# @package _global_
# CycleGAN between MNIST and USPS, without labels.
defaults:
  - override /model: cyclegan
  - override /data: mnist_usps
  - override /generator: gated_unet
  - override /regulariser: spectral_norm

data:
  batch_size: 16
model:
  warp: true  # MNIST's digits have a margin, and USPS's fill the picture
  cycle: 10.0
  pool_size: 0
  generator:
    width: 16
    halvings: 2
    blocks: 0
  discriminator:
    norm: none
module:
  lr: 5e-4
  schedule: linear
trainer:
  max_steps: 500
  val_check_interval: 250
