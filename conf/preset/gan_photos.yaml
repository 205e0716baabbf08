# @package _global_
# model=gan or cgan on photos, with no pretrained network.
defaults:
  - override /network: resize_conv

data:
  batch_size: 16
model:
  code_size: 32
  augment: [shift]
  reuse_fakes: true
module:
  lr: 1e-3
  ema_decay: 0.998
trainer:
  max_steps: 11000
