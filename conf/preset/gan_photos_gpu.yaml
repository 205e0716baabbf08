# @package _global_
# Follows gan_photos: a wider network, larger batches and a longer run. Not measured.
data:
  batch_size: 32
model:
  code_size: 48
  network:
    width: 64
trainer:
  max_steps: 30000
