# @package model.generator
# pix2pix's generator: halvings down to one pixel, with each scale handed across.
_target_: genexp.networks.UNet
width: 16
halvings: 8  # small pictures get fewer
norm: instance  # or none
dropout_levels: 3  # inner levels with dropout, in training
