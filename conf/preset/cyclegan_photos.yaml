# @package _global_
# Follows translation_photos.
model:
  cycle: 0.0
  pixel: 1.0
  untranslated: 0.3
  pool_size: 0
trainer:
  max_steps: 3000
