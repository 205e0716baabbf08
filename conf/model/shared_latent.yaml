# @package _global_
# Translation without pairs, through a code that both domains share.
# experiment=unit and experiment=xgan are two settings of it.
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
  _target_: genexp.models.SharedLatent
  # Each domain's VAE-GAN
  reconstruction: 10.0  # weight of |G_a(E_a(a)) - a|
  kl: 0.02  # weight of the code's KL from N(0, I), per number
  noise: 1.0  # the code's standard deviation
  code_size: null  # null keeps the code a feature map, for pictures of any size; a number makes it a vector
  judged: translations  # what the discriminators see; reconstructions trains the two VAE-GANs apart
  # What lines the codes up; 0 turns each off
  tied: 1  # stages on each side of the code that both domains share
  domain: 0.0  # weight of fooling a discriminator that tells the domains' codes apart
  cycle: 10.0  # weight of the error after translating there and back
  semantic: 0.0  # weight of the distance between a picture's code and its translation's
  cycle_kl: 0.0  # weight of the KL of a translation's code, as in UNIT
  pixel: 0.0  # weight of the distance between a picture and its translation
  untranslated: 0.0  # weight of each discriminator's lesson that the other domain's real pictures are fakes
  warp: false  # learn a zoom, slant and shift too, where the subject fills the two domains' pictures differently
  reframe: false  # measure those from the data instead
  generator:
    blocks: 1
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
  shared_latent_photos: {kind: photos}
  shared_latent_unlike: {kind: photos, alike: false}
  translation_large_photos: {kind: photos, min_side: 128, device: cpu}
  translation_photos_gpu: {kind: photos, device: cuda}
  translation_score: {kind: photos, unless_typed: discriminator=plain, pretrained: vit_small_patch14_dinov2.lvd142m}
