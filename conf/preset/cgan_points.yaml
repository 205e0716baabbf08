# @package _global_
# model=cgan on points.
defaults:
  - override /network: small_mlp
  - override /objective: non_saturating
  - override /regulariser: r1_r2_annealed

data:
  batch_size: 128
module:
  lr: 2.5e-4
  betas: [0.0, 0.999]
  ema_decay: 0.998
  updates:
    discriminator:
      lr_factor: 6.0
evaluation:
  score: chamfer
  samples: 2500
trainer:
  max_steps: 5000
