# @package _global_
# Follows gan_photos_gpu. A large set has more variety to hold, and takes longer to learn. Not measured.
model:
  code_size: 128
trainer:
  max_steps: 100000
