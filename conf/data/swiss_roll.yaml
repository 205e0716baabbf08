# @package _global_
# 2-D points: a noisy spiral of one and a half turns.
defaults:
  - override /kind: points

data:
  _target_: genexp.data.swiss_roll
  noise: 0.15  # the standard deviation around the spiral
  count: 20000  # points, in each of the three splits
