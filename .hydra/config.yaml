seed: 0
out: /tmp/pytest-of-root/pytest-19/runs0/47
init_from: null
note: null
callbacks: {}
logger: {}
data:
  batch_size: 64
  flip: false
  jitter: 1.0
  on_device: auto
  _target_: genexp.data.ring
  modes: 8
  radius: 1.0
  sigma: 0.01
  count: 100000
evaluation:
  score: distance
  goal: auto
  samples: 1000
  features: []
  importance_samples: null
  metrics: {}
kind: points
module:
  optimizer: sgd
  optimizer_args: {}
  lr: 0.1
  betas:
  - 0
  - 0
  eps: 1.0e-08
  weight_decay: 0.0
  decay_norms_and_biases: false
  schedule: constant
  schedule_args: {}
  decay_from: 0.0
  warmup_steps: 0
  clip_norm: null
  updates:
    centre:
      repeats: 1
      lr_factor: 1.0
      optimizer: null
      optimizer_args: null
      lr: null
      betas: null
      eps: null
      weight_decay: null
      decay_norms_and_biases: null
      schedule: null
      schedule_args: null
      decay_from: null
      warmup_steps: null
      clip_norm: null
  ema_decay: 0.999
  cuda_graph: true
  compile: false
  checkpoint_seconds: 300
trainer:
  max_steps: 10
  max_epochs: null
  max_time: null
  accelerator: cpu
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: auto
  accumulate_grad_batches: 1
  val_check_interval: null
  limit_val_batches: null
  log_every_n_steps: 100
  enable_progress_bar: true
  deterministic: false
  benchmark: null
  fast_dev_run: null
  profiler: null
  ddp_timeout: null
model:
  _target_: toy_models.Centre
  fault: null
  fault_step: 0
presets: {}
