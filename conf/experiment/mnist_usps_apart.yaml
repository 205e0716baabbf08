# @package _global_
# The control for experiment=unit: two VAE-GANs, trained apart.
defaults:
  - override /model: shared_latent
  - override /data: mnist_usps

data:
  batch_size: 16
model:
  tied: 0
  cycle: 0.0
  judged: reconstructions
  generator:
    blocks: 0
  discriminator:
    norm: none
module:
  schedule: linear
trainer:
  max_steps: 800
  val_check_interval: 400
