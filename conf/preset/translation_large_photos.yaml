# @package _global_
# Follows translation_photos on a CPU, where a step's time grows with the pixels.
data:
  batch_size: 2
