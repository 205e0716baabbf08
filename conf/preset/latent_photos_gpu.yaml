# @package _global_
# A GPU affords larger networks and a longer run.
defaults:
  - override /network: wide_bottleneck

model:
  code_size: 512
data:
  batch_size: 32
module:
  lr: 1.5e-3
  ema_decay: 0.995
trainer:
  max_steps: 10000
