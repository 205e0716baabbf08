# @package _global_
# CycleGAN as published (Zhu et al., 2017), for a GPU.
# Give data.path: a folder with trainA and trainB.
defaults:
  - override /model: cyclegan
  - override /data: unpaired
  - override /preset: none

data:
  size: 256
  batch_size: 1
  flip: true
  jitter: 1.117  # 286 pixels, cropped to 256
model:
  cycle: 10.0
  identity: 5.0
  generator:
    width: 64
    blocks: 9
  discriminator:
    width: 64
module:
  compile: true  # halves the time of a step on a GPU
  lr: 2e-4
  schedule: linear
  decay_from: 0.5
  ema_decay: 0.999
trainer:
  max_steps: 266800  # 200 passes over the full set's 1,334 zebras
  val_check_interval: 10000
