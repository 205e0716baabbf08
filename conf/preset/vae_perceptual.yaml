# @package _global_
# A pretrained network asks for the edges that a likelihood of pixels blurs.
model:
  perceptual: 6.0
  perceptual_network: resnet18.a1_in1k
evaluation:
  score: perceptual_error
