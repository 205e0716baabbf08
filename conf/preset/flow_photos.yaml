# @package _global_
# A flow or a diffusion on photos.
model:
  times: logit_normal
  time_shift: 1.2
  precondition: true
  network:
    widths: [96, 128, 128]
    blocks: [1, 1, 2]
    attention: 2
    embedding_size: 128
data:
  flip: true
trainer:
  max_steps: 3150
  val_check_interval: 1050
