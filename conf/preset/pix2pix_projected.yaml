# @package _global_
# Follows translation_photos, where the pretrained network can be had. Pairs need no deep features to say what goes where.
defaults:
  - override /discriminator: projected

model:
  features: 10.0
  projected:
    norm: none
