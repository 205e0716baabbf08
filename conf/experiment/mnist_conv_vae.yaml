# @package _global_
# A residual VAE on dynamically binarised MNIST.
defaults:
  - override /model: vae
  - override /preset: none
  - override /data: mnist
  - override /network: resnet

model:
  code_size: 32
  kl_warmup_steps: 300
  network:
    width: 16
    encoder_activation: silu
    decoder_activation: silu

data:
  batch_size: 256

module:
  lr: 2e-3
  betas: [0.9, 0.99]
  schedule: linear
  decay_from: 0.5
  clip_norm: 100
  warmup_steps: 200

trainer:
  max_steps: 10000
