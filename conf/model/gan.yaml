# @package _global_
# A generator and a discriminator, trained in turn.
defaults:
  - /update@module.updates.discriminator: default
  - /update@module.updates.generator: default
  - /network: small_dcgan
  - /discriminator: plain
  - /objective: non_saturating
  - /regulariser: none
  - _self_

model:
  _target_: genexp.models.Gan
  code_size: 16  # the length of z
  components: 1  # more than 1 feeds G from a learned mixture of Gaussians, for data with separate modes
  augment: []  # any of colour, shift, cutout: changes to all that D sees, for small sets of pictures
  augment_probability: 1.0  # of each of them, for each picture
  reuse_fakes: false  # G moves first, and D learns from the same fakes, which saves a pass
  anchor:  # draws z near a code of a real picture, and pulls G(z) towards that picture
    _target_: genexp.models.Anchoring
    size: 0  # the most dimensions of z that are anchored; 0 turns it off
    share: 0.25  # of each batch; the rest is drawn from the prior
    correlation: 0.9  # between those dimensions and the picture's code
    pixel: 4.0  # weight of the squared error between thumbnails
    features: 0.7  # and between the feature maps of a projected D

data:
  batch_size: 32
module:
  lr: 2e-3
  betas: [0.0, 0.99]
  ema_decay: 0.995
evaluation:
  score: swd
trainer:
  max_steps: 3500

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  gan_points: {kind: points}
  gan_digits: {data: digits, device: cpu}
  gan_folder: {data: folder, kind: pictures}
  gan_photos: {kind: photos}
  gan_projected: {kind: photos, unless_typed: discriminator=plain, pretrained: resnet18.a1_in1k}
  gan_large_photos: {kind: photos, min_side: 96, device: cpu}
  gan_photos_gpu: {kind: photos, device: cuda}
  gan_many_photos: {kind: photos, device: cuda, min_count: 20000}
  gan_few_photos: {kind: photos, max_count: 300}
  photo_score: {kind: photos, unless_typed: discriminator=plain, pretrained: vit_small_patch14_dinov2.lvd142m}
