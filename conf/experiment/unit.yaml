# @package _global_
# UNIT (Liu et al., 2017) between MNIST and USPS: tied layers, a cycle, and the KL of both codes.
defaults:
  - override /model: shared_latent
  - override /data: mnist_usps
  - override /generator: gated_unet
  - override /regulariser: spectral_norm

data:
  batch_size: 16
model:
  warp: true  # MNIST's digits have a margin, and USPS's fill the picture
  tied: 2
  cycle: 10.0
  cycle_kl: 0.02
  noise: 0.2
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
