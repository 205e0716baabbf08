# @package _global_
# Residual networks on CIFAR-10, with R3GAN's loss, for a GPU. Not tuned.
# Its FID: genexp evaluate RUN 'evaluation.features=[inception]' evaluation.samples=50000 --split train
defaults:
  - override /model: gan
  - override /data: cifar10
  - override /preset: none
  - override /preset: none
  - override /network: resnet
  - override /objective: relativistic
  - override /regulariser: r1_r2

data:
  batch_size: 128
  flip: true
model:
  code_size: 64
  augment: [colour, shift, cutout]
  network:
    width: 128
    blocks: 2
  regulariser:
    gamma: 0.05
    final_gamma: 0.005
    anneal_steps: 50000
module:
  lr: 2e-4
  ema_decay: 0.9995
evaluation:
  score: frechet_classifier
  samples: 2000
trainer:
  max_steps: 200000
  val_check_interval: 10000
