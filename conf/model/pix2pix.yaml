# @package _global_
# Translation with pairs: a GAN whose condition is a picture.
# The networks here are small enough for a CPU; experiment=facades has the paper's.
defaults:
  - /update@module.updates.generator: default
  - /update@module.updates.discriminator: default
  - /generator: unet
  - /discriminator: plain
  - /objective: non_saturating
  - /regulariser: none
  - _self_
  - override /data: digit_pairs

model:
  _target_: genexp.models.Pix2Pix
  pixel: 30.0  # weight of |G(a) - b|
  gan: 1.0  # weight of the adversarial loss; 0 leaves the discriminator out
  features: 0.0  # weight of the distance between G(a) and b in the maps of discriminator=projected
  noise_size: 4  # random numbers that G reads, to choose among the right answers
  kl: 0.3  # weight of their KL from N(0, I); lower lets them tell more
  discriminator:
    _target_: genexp.networks.PatchDiscriminator
    width: 16
    halvings: 3  # 1 to 4 judge patches of 16, 34, 70 and 142 pixels; small pictures get fewer
    norm: none  # or instance
  augment: []  # any of colour, shift, cutout: changes to all that D sees, for small sets of pictures
  augment_probability: 1.0  # of each of them, for each picture

data:
  batch_size: 8
module:
  lr: 1e-3
  betas: [0.5, 0.999]
  ema_decay: 0.99
evaluation:
  score: target_distance  # the pixel error would pick an early, blurred generator
trainer:
  max_steps: 4000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  translation_photos: {kind: photos}
  pix2pix_projected: {kind: photos, unless_typed: discriminator=plain, pretrained: resnet18.a1_in1k}
  pix2pix_photos: {kind: photos}
  pix2pix_unlike: {kind: photos, alike: false}
  translation_large_photos: {kind: photos, min_side: 128, device: cpu}
  translation_photos_gpu: {kind: photos, device: cuda}
  translation_score: {kind: photos, unless_typed: discriminator=plain, pretrained: vit_small_patch14_dinov2.lvd142m}
