# @package _global_
# Follows gan_photos. The anchor teaches G what a label looks like sooner than D does.
model:
  label_size: 16
  anchor:
    share: 0.5
trainer:
  max_steps: 9000
