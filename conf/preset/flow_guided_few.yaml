# @package _global_
# Follows flow_few_photos: a shorter run needs an earlier guide.
model:
  guide_steps: 100
