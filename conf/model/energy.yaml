# @package _global_
# An energy-based model: a discriminator that generates by Langevin dynamics.
defaults:
  - /update@module.updates.discriminator: default
  - /network: narrow_dcgan
  - _self_

model:
  _target_: genexp.models.Energy
  features: 128  # the width of D's last hidden layer
  negatives: search  # D's own samples; noise and none are the controls that fail
  steps: 15  # of Langevin dynamics, in each iteration
  sampling_steps: 60  # for a sample, which starts from noise
  step_size: 10.0  # x <- x + step_size dD/dx + noise e, within [-1, 1]
  noise: 0.01
  data_noise: 0.02  # added to real items, or D would know them by their lack of noise
  buffer_size: 512  # of the replay buffer, whose samples later chains carry on from
  restart: 0.25  # the share of chains that start from noise instead
  score_penalty: 0.1  # the weight of D(x)^2, which keeps the scores bounded
  network:
    encoder_activation: silu

data:
  batch_size: 32

module:
  betas: [0.0, 0.99]
  lr: 7e-4
  ema_decay: 0.998  # the share of each class swings during training, and the average steadies it

evaluation:
  score: swd
  samples: 256

trainer:
  max_steps: 3000

presets:  # files of conf/preset, each laid over this one where all of its conditions hold
  energy_points: {kind: points}
