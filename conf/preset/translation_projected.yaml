# @package _global_
# Follows translation_photos for the models without pairs, where the pretrained network can be had.
defaults:
  - override /discriminator: projected

model:
  projected:
    stages: [0, 1, 2, 3]
    norm: none
    smallest_side: 96
