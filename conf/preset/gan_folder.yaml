# @package _global_
# A folder is often small enough for D to learn by heart, and more varied than digits.
model:
  code_size: 64
  augment: [colour, shift]
module:
  lr: 1e-3
trainer:
  max_steps: 5000
