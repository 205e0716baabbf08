# @package _global_
# Follows flow_points. One step starts at the noise, so training may not neglect it.
model:
  target: halves
  time_shift: 1.0
sampler:
  method: jump
  steps: 1
  shift: 1.0
trainer:
  max_steps: 6000
