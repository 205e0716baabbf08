# @package _global_
# pix2pix as published (Isola et al., 2017), for a GPU.
# Give data.path: a folder of pictures with the photo on the left and its label map on the right.
defaults:
  - override /model: pix2pix
  - override /data: paired
  - override /preset: none

data:
  swap: true
  size: 256
  batch_size: 1
  flip: true
  jitter: 1.117  # 286 pixels, cropped to 256
model:
  pixel: 100.0
  noise_size: 0
  generator:
    width: 64
  discriminator:
    norm: instance
    width: 64
module:
  lr: 2e-4
  schedule: linear
  decay_from: 0.5
  ema_decay: 0.999
trainer:
  max_steps: 80000  # 200 passes over the full set's 400 pairs
