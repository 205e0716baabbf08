# @package _global_
# Follows flow_photos: fewer pictures in about the same time.
data:
  batch_size: 8
trainer:
  max_steps: 2100
