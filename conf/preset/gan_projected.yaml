# @package _global_
# Follows gan_photos, where the pretrained network can be had.
defaults:
  - override /discriminator: projected

data:
  batch_size: 8
module:
  updates:
    discriminator:
      lr_factor: 1.0
trainer:
  max_steps: 11500
