# @package _global_
# model=energy on points.
defaults:
  - override /network: mlp

model:
  steps: 10
  sampling_steps: 100
  restart: 0.1
  step_size: 1e-3
  noise: 0.005
  data_noise: 0.0
  network:
    encoder_activation: leaky_relu
    encoder_widths: [128, 128, 128]
module:
  lr: 1e-3
  ema_decay: 0.99
data:
  batch_size: 128
evaluation:
  score: chamfer
  samples: 1000
trainer:
  max_steps: 2000
