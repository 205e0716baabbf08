# @package _global_
# A pretrained network asks for the edges that an error in pixels blurs.
model:
  perceptual: 0.3
evaluation:
  score: perceptual_error
