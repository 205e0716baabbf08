# @package _global_
# Follows gan_photos. The anchor teaches G what a label looks like sooner than D does.
model:
  wrong_pair_weight: 0.25  # more makes the pictures of one condition alike
  anchor:
    share: 0.5
trainer:
  max_steps: 9000
