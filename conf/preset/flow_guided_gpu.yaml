# @package _global_
# Follows flow_photos_gpu: a later guide for the longer run, and more steps. Not measured.
model:
  guide_steps: 1500
sampler:
  steps: 32
  autoguidance: 2.0
