# @package _global_
# The autoencoder, with its decoder as a generator.
defaults:
  - /update@module.updates.autoencoder: default
  - /network: dcgan
  - _self_

model:
  _target_: genexp.models.Autoencoder
  code_size: 10
  prior: standard  # samples have the codes' means and variances; with fitted, their correlations too
  perceptual: 0.0  # the weight of a perceptual loss
  perceptual_network: null  # a timm name, for that loss and the score perceptual_error; the loss's default is resnet18.a1_in1k
  network:
    decoder_norm: none

evaluation:
  score: squared_error

trainer:
  max_steps: 3000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  autoencoder_points: {kind: points}
  latent_photos: {kind: photos}
  latent_photos_128: {kind: photos, device: cpu, min_side: 96}
  latent_photos_256: {kind: photos, device: cpu, min_side: 192}
  latent_photos_gpu: {kind: photos, device: cuda}
  latent_few_photos: {kind: photos, max_count: 500}
  autoencoder_perceptual: {kind: photos, pretrained: resnet18.a1_in1k}
