# @package _global_
# The variational autoencoder.
defaults:
  - /update@module.updates.vae: default
  - /network: dcgan
  - _self_

model:
  _target_: genexp.models.Vae
  code_size: 10
  observation: auto  # P(x|z): bernoulli, gaussian or categorical; auto chooses by the data
  beta: 1.0  # the weight of the KL term; at 1 the loss is minus the ELBO
  kl_warmup_steps: 0  # raise that weight from 0 over this many steps
  samples: 1  # codes per item; more than 1 trains the importance-weighted bound
  fixed_decoder: false  # train the encoder alone, starting from init_from
  prior: standard  # N(0, I); or fitted: a Gaussian with the mean and full covariance of the training codes
  perceptual: 0.0  # the weight of a perceptual loss, in nats per pixel and channel; no part of the reported ELBO
  perceptual_network: null  # a timm name, for that loss and the score perceptual_error; the loss's default is resnet18.a1_in1k
  network:
    decoder_norm: none

evaluation:
  score: elbo

trainer:
  max_steps: 3000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  vae_points: {kind: points}
  latent_photos: {kind: photos}
  vae_photos: {kind: photos}
  latent_photos_128: {kind: photos, device: cpu, min_side: 96}
  latent_photos_256: {kind: photos, device: cpu, min_side: 192}
  latent_photos_gpu: {kind: photos, device: cuda}
  latent_few_photos: {kind: photos, max_count: 500}
  vae_perceptual: {kind: photos, pretrained: resnet18.a1_in1k}
  photo_score: {kind: photos, pretrained: vit_small_patch14_dinov2.lvd142m}
