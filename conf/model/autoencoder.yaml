# @package _global_
# The autoencoder, with its decoder as a generator.
defaults:
  - /update@module.updates.autoencoder: default
  - /network: dcgan
  - _self_

model:
  _target_: genexp.models.Autoencoder
  code_size: 10
  network:
    decoder_norm: none

evaluation:
  score: squared_error

trainer:
  max_steps: 3000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  autoencoder_points: {kind: points}
