# @package _global_
# Translation with pairs: a GAN whose condition is a picture.
# The networks here are small enough for a CPU; experiment=facades has the paper's.
defaults:
  - /update@module.updates.generator: default
  - /update@module.updates.discriminator: default
  - /discriminator: plain
  - /objective: non_saturating
  - /regulariser: none
  - _self_
  - override /data: digit_pairs

model:
  _target_: genexp.models.Pix2Pix
  pixel: 30.0  # weight of |G(a) - b|
  gan: 1.0  # weight of the adversarial loss; 0 leaves the discriminator out
  generator:
    _target_: genexp.networks.UNet
    width: 16
    halvings: 8  # small pictures get fewer
    norm: instance  # or none
    dropout_levels: 3  # inner levels with dropout, in training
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
