# @package _global_
# Follows flow_photos: fewer steps, since each costs nearly twice as much.
trainer:
  max_steps: 2100
