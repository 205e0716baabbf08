# @package _global_
# Draws a picture pixel by pixel, with a causal transformer.
defaults:
  - /update@module.updates.model: default
  - /network: transformer
  - _self_

model:
  _target_: genexp.models.PixelModel
  output: auto  # binary, palette, pointer, levels or regression; auto is palette if the data has one, else levels
  head_width: 128  # the hidden layer between the network and the output
  dropout: 0.0  # of the network's features
  conditional: false  # whether it is told each picture's label

data:
  batch_size: 8

module:
  optimizer: adamw
  lr: 1e-2
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  clip_norm: 1.0
  ema_decay: 0.99

evaluation:
  score: bits_per_pixel

trainer:
  max_steps: 1200

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  pixel_pointer: {palette: true}
  pixel_muon: {device: cpu}
