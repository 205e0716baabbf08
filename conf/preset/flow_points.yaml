# @package _global_
# A flow or a diffusion on points.
defaults:
  - override /network: denoising_mlp

model:
  time_shift: 0.4
sampler:
  method: heun
  steps: 10
  shift: 0.5
  guidance: 1.0
data:
  batch_size: 512
evaluation:
  samples: 2000
trainer:
  max_steps: 2000
