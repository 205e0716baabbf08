# @package _global_
# Follows translation_photos: a wider generator, larger batches and a longer run. Not measured.
data:
  batch_size: 8
model:
  generator:
    width: 64
trainer:
  max_steps: 15000
