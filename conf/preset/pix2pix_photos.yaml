# @package _global_
# Follows translation_photos.
model:
  pixel: 3.0
  features: 3.0
  noise_size: 8
  kl: 0.005
trainer:
  max_steps: 5000
