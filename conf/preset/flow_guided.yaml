# @package _global_
# Follows flow_photos: guidance by an early copy of the network, which needs no labels.
model:
  guide_steps: 250
sampler:
  steps: 10
  autoguidance: 2.5
