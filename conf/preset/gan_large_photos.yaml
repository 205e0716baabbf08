# @package _global_
# Follows gan_photos on a CPU, where a step's time grows with the pixels: at 128x128, the run takes as long.
trainer:
  max_steps: 3500
