# @package _global_
# model=pixel_transformer on pictures in a palette, which use their own few colours again and again.
model:
  output: pointer
