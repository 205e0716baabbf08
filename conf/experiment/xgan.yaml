# @package _global_
# XGAN's losses (Royer et al., 2017) between MNIST and USPS.
# Plain autoencoders, with tied layers, a domain discriminator and semantic consistency.
defaults:
  - override /model: shared_latent
  - override /data: mnist_usps
  - override /generator: gated_unet
  - override /regulariser: spectral_norm

data:
  batch_size: 16
model:
  warp: true  # MNIST's digits have a margin, and USPS's fill the picture
  noise: 0.0
  kl: 0.0
  tied: 2
  domain: 0.3
  cycle: 0.0
  semantic: 1.0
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
