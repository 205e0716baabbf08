# @package _global_
# Follows translation_photos.
model:
  cycle: 2.0
  pixel: 0.5
  untranslated: 0.5
  pool_size: 0
trainer:
  max_steps: 2000
