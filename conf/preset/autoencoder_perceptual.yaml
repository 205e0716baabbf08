# @package _global_
# A pretrained network asks for the edges that an error in pixels blurs.
model:
  perceptual: 0.3
  perceptual_network: resnet18.a1_in1k
evaluation:
  score: perceptual_error
  samples: 256  # as in photo_score, so that it ranks beside a VAE
