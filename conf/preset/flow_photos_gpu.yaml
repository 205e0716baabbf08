# @package _global_
# Follows flow_photos: smaller patches, a larger network with attention, and a longer run. Not measured.
model:
  network:
    grid: 32
    widths: [128, 256, 256]
    blocks: [2, 2, 2]
    attention: 2
    dropout: 0.1
    embedding_size: 256
data:
  batch_size: 64
module:
  lr: 2e-3
  ema_decay: 0.999
trainer:
  max_steps: 20000
  val_check_interval: null
