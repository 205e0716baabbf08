# @package _global_
# Residual networks on a folder at 256x256, for a GPU. Not tuned.
# Give data.path.
defaults:
  - override /model: gan
  - override /data: folder
  - override /preset: gan_folder
  - override /preset: gan_folder
  - override /network: resnet
  - override /objective: relativistic
  - override /regulariser: r1_r2

data:
  size: 256
  batch_size: 16
  flip: true
model:
  code_size: 64
  augment: [colour, shift, cutout]
module:
  lr: 2e-4
  ema_decay: 0.999
evaluation:
  samples: 500
trainer:
  max_steps: 100000
  val_check_interval: 5000
