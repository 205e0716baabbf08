# @package _global_
# The classic small VAE on MNIST: 784-400-20, ReLU.
defaults:
  - override /model: vae
  - override /preset: none
  - override /data: mnist
  - override /network: mlp

model:
  code_size: 20
  network:
    encoder_widths: [400]
    decoder_widths: [400]
    encoder_activation: relu
    decoder_activation: relu

data:
  batch_size: 128

trainer:
  max_steps: 20000
