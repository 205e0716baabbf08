# @package _global_
# Few photos are soon learned by heart.
data:
  flip: true
trainer:
  max_steps: 800
