# @package _global_
# A generator and a discriminator, trained in turn.
defaults:
  - /update@module.updates.discriminator: default
  - /update@module.updates.generator: default
  - /network: small_dcgan
  - /objective: non_saturating
  - /regulariser: none
  - _self_

model:
  _target_: genexp.models.Gan
  code_size: 16  # the length of z
  components: 1  # more than 1 feeds G from a learned mixture of Gaussians, for data with separate modes
  augment: []  # any of colour, shift, cutout: changes to all that D sees, for small sets of pictures

data:
  batch_size: 32
module:
  lr: 2e-3
  betas: [0.0, 0.99]
  ema_decay: 0.995
evaluation:
  score: swd
trainer:
  max_steps: 3500

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  gan_points: {kind: points}
  gan_folder: {data: folder, kind: [pictures, photos]}
