# @package _global_
# Follows gan_photos, where the pretrained network can be had.
defaults:
  - override /discriminator: projected
  - override /objective: hinge

data:
  batch_size: 8
model:
  code_size: 24
  anchor:
    size: 64
module:
  optimizer: adamw
  lr: 4e-3
  weight_decay: 0.1
  ema_decay: 0.999
  updates:
    generator:
      optimizer: muon
      optimizer_args: {ns_steps: 3}
    discriminator:
      weight_decay: 0.2
trainer:
  max_steps: 11500
