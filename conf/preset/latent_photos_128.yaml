# @package _global_
# Larger photos on a CPU: a longer code, and fewer pictures in about the same time.
model:
  code_size: 512
data:
  batch_size: 8
trainer:
  max_steps: 1200
