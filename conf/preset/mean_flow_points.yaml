# @package _global_
# Follows flow_points. One step must learn the whole path, which takes longer.
model:
  time_shift: 1.0
  network:
    octaves: 3
data:
  batch_size: 1024
trainer:
  max_steps: 4000
