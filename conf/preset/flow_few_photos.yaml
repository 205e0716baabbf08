# @package _global_
# Few photos are soon learned by heart.
trainer:
  max_steps: 900
  val_check_interval: 450
