# @package _global_
# model=supervised on points.
defaults:
  - override /network: mlp

module:
  lr: 1e-3
  betas: [0.9, 0.999]
