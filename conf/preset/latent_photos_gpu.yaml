# @package _global_
# A GPU affords larger networks and a longer run.
model:
  code_size: 512
  network:
    width: 256
    blocks: 2
data:
  batch_size: 32
module:
  lr: 1.5e-3
  ema_decay: 0.995
trainer:
  max_steps: 10000
