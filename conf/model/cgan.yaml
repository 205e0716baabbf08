# @package _global_
# A GAN that draws the class or the attributes that you ask for.
defaults:
  - /update@module.updates.discriminator: default
  - /update@module.updates.generator: default
  - /network: small_dcgan
  - /discriminator: plain
  - /objective: non_saturating
  - /regulariser: none
  - _self_

model:
  _target_: genexp.models.ConditionalGan
  code_size: 32  # the length of z
  label_size: 8  # the length of the labels' embedding; near code_size, it drowns z and variety is lost
  conditioning: projection  # how D sees the labels: blind, concatenation, projection or separate
  wrong_pair_weight: 0.5  # of the term that rejects real examples with wrong labels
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
  cgan_points: {kind: points}
  gan_folder: {data: folder, kind: pictures}
  gan_photos: {kind: photos}
  gan_projected: {kind: photos, unless_typed: discriminator=plain, pretrained: resnet18.a1_in1k}
  cgan_photos: {kind: photos}
  gan_large_photos: {kind: photos, min_side: 96, device: cpu}
  gan_photos_gpu: {kind: photos, device: cuda}
  gan_many_photos: {kind: photos, device: cuda, min_count: 20000}
  gan_few_photos: {kind: photos, max_count: 300}
  photo_score: {kind: photos, unless_typed: discriminator=plain, pretrained: vit_small_patch14_dinov2.lvd142m}
