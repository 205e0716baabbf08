# @package _global_
# The bare `genexp train`: clean digits in under a minute.
model:
  code_size: 8
module:
  optimizer: muon
  lr: 3e-3
  weight_decay: 0.05
  ema_decay: 0.999
trainer:
  max_steps: 2000  # later, digits get cleaner, but some of the ten grow rare
