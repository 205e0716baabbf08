# @package _global_
# The VAE of Burda et al. (2016) on MNIST: 784-200-200-50, tanh.
# The paper trains at batch 20 for 3,280 epochs, with a stepped rate and no warm-up.
defaults:
  - override /model: vae
  - override /preset: none
  - override /data: mnist
  - override /network: mlp

model:
  code_size: 50
  kl_warmup_steps: 8000
  network:
    encoder_widths: [200, 200]
    decoder_widths: [200, 200]
    encoder_activation: tanh
    decoder_activation: tanh

data:
  batch_size: 2000

module:
  lr: 4e-3
  betas: [0.9, 0.99]
  warmup_steps: 500
  schedule: linear
  decay_from: 0.3

evaluation:
  importance_samples: 5000

trainer:
  max_steps: 40000
