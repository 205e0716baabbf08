# @package _global_
# Follows gan_photos, where the pretrained network can be had.
defaults:
  - override /discriminator: projected
