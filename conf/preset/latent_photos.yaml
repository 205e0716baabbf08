# @package _global_
# An autoencoder or a VAE on photos.
defaults:
  - override /network: bottleneck

model:
  code_size: 256
  prior: fitted
data:
  batch_size: 16
module:
  optimizer: muon
  lr: 3e-3
  betas: [0.9, 0.99]
  schedule: linear
  decay_from: 0.5
  warmup_steps: 20
  ema_decay: 0.98
trainer:
  max_steps: 2000
