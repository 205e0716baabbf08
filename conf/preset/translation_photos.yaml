# @package _global_
# cyclegan, shared_latent or pix2pix on photos, with no pretrained network.
defaults:
  - override /generator: gated_unet
  - override /objective: non_saturating

data:
  batch_size: 4
  flip: true
model:
  augment: [colour, shift]
  discriminator:
    width: 32
    norm: none
module:
  optimizer: adamw
  lr: 1e-3
  betas: [0.0, 0.99]
  weight_decay: 0.2
  ema_decay: 0.995
  updates:
    generator:
      optimizer: muon
      optimizer_args: {ns_steps: 3}
      lr_factor: 3.0
      weight_decay: 0.1
      warmup_steps: 50
evaluation:
  samples: 128
