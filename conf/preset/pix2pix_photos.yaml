# @package _global_
# Follows translation_photos.
model:
  pixel: 20.0
  noise_size: 8
  kl: 0.02
trainer:
  max_steps: 4000
