# @package _global_
# model=gan or cgan on photos, with no pretrained network.
defaults:
  - override /network: resize_conv
  - override /objective: hinge

data:
  batch_size: 16
model:
  code_size: 24
  augment: [shift]
  reuse_fakes: true
  anchor:
    size: 24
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
      lr_factor: 0.5
      weight_decay: 0.2
trainer:
  max_steps: 9000
