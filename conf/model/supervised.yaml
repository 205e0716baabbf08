# @package _global_
# Regresses an item from its labels: the blurry baseline for cgan.
defaults:
  - /update@module.updates.generator: default
  - /network: small_dcgan
  - _self_

model:
  _target_: genexp.models.Supervised
  code_size: 32  # the length of z, which the generator learns to ignore
  label_size: 8  # the length of the labels' embedding

module:
  lr: 3e-3
  betas: [0.9, 0.99]

evaluation:
  score: squared_error

trainer:
  max_steps: 1000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  supervised_points: {kind: points}
