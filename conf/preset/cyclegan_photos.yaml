# @package _global_
# Follows translation_photos.
model:
  cycle: 1.0
  pixel: 0.2
  untranslated: 1.0
  pool_size: 0
trainer:
  max_steps: 2400
