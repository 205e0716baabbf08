# @package _global_
# Flow matching: learns the velocity of a straight path from noise to data.
defaults:
  - /update@module.updates.flow: default
  - /network: denoising_unet
  - _self_

model:
  _target_: genexp.models.FlowMatching
  path: linear  # from noise to data: linear, cosine or ddpm
  prediction: velocity  # what the network gives: velocity, data or noise
  times: uniform  # how training draws t: uniform or logit_normal
  time_shift: 1.0  # above 1, it draws nearer the noise
  conditional: false  # draw the class or the attributes that are asked for
  label_dropout: 0.1  # the share of items that train without their labels, which guidance needs
  guide_steps: 0  # keep a copy of the network as it is at this step, for sampler.autoguidance
  precondition: false  # scale the network by the variances of the pictures' patches

sampler:
  steps: 16
  method: euler  # euler, heun, rk4, ddim, ancestral, dpm or dpm_sde
  shift: 1.0  # above 1, more of the steps lie near the noise
  guidance: 2.0  # of a conditional model: 0 ignores the labels, 1 follows them, and more exaggerates them
  autoguidance: 1.0  # above 1, steers away from the early copy
  precision: auto  # bf16 for photos where the device has it; or 32-true

data:
  batch_size: 32
module:
  optimizer: muon
  lr: 6e-3
  betas: [0.9, 0.99]
  schedule: linear
  decay_from: 0.3
  warmup_steps: 20
  ema_decay: 0.99
evaluation:
  score: swd
  samples: 256
trainer:
  max_steps: 1200

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  flow_points: {kind: points}
  swiss_roll_score: {data: swiss_roll}
  flow_photos: {kind: photos}
  flow_guided: {kind: photos}
  flow_large_photos: {kind: photos, device: cpu, min_side: 192}
  flow_photos_gpu: {kind: photos, device: cuda}
  flow_guided_gpu: {kind: photos, device: cuda}
  flow_few_photos: {kind: photos, max_count: 300}
  flow_guided_few: {kind: photos, max_count: 300}
  photo_score: {kind: photos, pretrained: vit_small_patch14_dinov2.lvd142m}
