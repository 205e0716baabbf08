# @package _global_
# A transformer with a pointer, on the sprites in data.path. It is sized for a CPU.
defaults:
  - override /model: pixel_transformer
  - override /data: palette

model:
  dropout: 0.1
  network:
    dropout: 0.1

data:
  flip: true

module:
  optimizer: muon
  lr: 1e-2
  weight_decay: 0.2
  schedule: linear
  decay_from: 0.3

trainer:
  max_steps: 1200
  val_check_interval: 400
