# @package _global_
# model=vae on points.
defaults:
  - override /network: mlp

model:
  code_size: 2
  network:
    encoder_widths: [128, 128]
    decoder_widths: [128, 128]
data:
  batch_size: 256
