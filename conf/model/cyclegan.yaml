# @package _global_
# Translation without pairs, by direct transformation.
# The networks here are small enough for a CPU; experiment=horse2zebra has the paper's.
defaults:
  - /update@module.updates.generator: default
  - /update@module.updates.discriminator: default
  - /generator: residual
  - /discriminator: plain
  - /objective: least_squares
  - /regulariser: none
  - _self_
  - override /data: digit_domains

model:
  _target_: genexp.models.CycleGan
  both_ways: true  # false learns a to b only, so the cycle runs one way
  cycle: 10.0  # weight of |G_a(G_b(a)) - a|
  identity: 0.0  # weight of |G_b(b) - b|; keeps colours
  pixel: 0.0  # weight of |G_b(a) - a|; keeps backgrounds
  contrastive: 0.0  # weight of CUT's patch-contrastive loss; keeps the layout, whatever the colours
  features: 0.0  # weight of the distance between a frozen encoder's features of a and of G_b(a)
  encoder: null  # a timm name, such as resnet18; by default a small one, pretrained on the data itself
  untranslated: 0.0  # weight of each discriminator's lesson that the other domain's real pictures are fakes
  pool_size: 50  # old fakes that each discriminator is shown again
  warp: false  # learn a zoom, slant and shift too, where the subject fills the two domains' pictures differently
  reframe: false  # measure those from the data instead
  discriminator:
    _target_: genexp.networks.PatchDiscriminator
    width: 16
    halvings: 3  # 1 to 4 judge patches of 16, 34, 70 and 142 pixels; small pictures get fewer
    norm: instance  # or none
  augment: []  # any of colour, shift, cutout: changes to all that D sees, for small sets of pictures
  augment_probability: 1.0  # of each of them, for each picture

data:
  batch_size: 8
module:
  lr: 1e-3
  betas: [0.5, 0.999]
  ema_decay: 0.99
evaluation:
  score: translation_error
trainer:
  max_steps: 1000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  translation_photos: {kind: photos}
  translation_projected: {kind: photos, unless_typed: discriminator=plain, pretrained: resnet18.a1_in1k}
  cyclegan_photos: {kind: photos}
  cyclegan_unlike: {kind: photos, alike: false}
  translation_large_photos: {kind: photos, min_side: 128, device: cpu}
  translation_photos_gpu: {kind: photos, device: cuda}
  translation_score: {kind: photos, unless_typed: discriminator=plain, pretrained: vit_small_patch14_dinov2.lvd142m}
