# @package _global_
# Follows translation_photos.
model:
  reconstruction: 5.0
  noise: 0.05
  cycle: 0.0
  semantic: 1.0
  pixel: 0.5
  untranslated: 1.0
  generator:
    width: 24
trainer:
  max_steps: 1600
