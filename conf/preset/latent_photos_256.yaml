# @package _global_
# Still larger photos on a CPU.
data:
  batch_size: 4
trainer:
  max_steps: 800
