# @package _global_
# Draws a picture pixel by pixel, with gated convolutions.
defaults:
  - /update@module.updates.model: default
  - /network: gated_pixel_cnn
  - _self_

model:
  _target_: genexp.models.PixelModel
  output: auto  # binary, palette, pointer, levels or regression; auto is palette if the data has one, else levels
  head_width: 64  # the hidden layer between the network and the output
  dropout: 0.0  # of the network's features
  conditional: false  # whether it is told each picture's label

data:
  batch_size: 16

module:
  lr: 3e-3
  clip_norm: 1.0
  ema_decay: 0.995

evaluation:
  score: bits_per_pixel

trainer:
  max_steps: 1200
