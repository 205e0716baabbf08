defaults:
  - _self_
  - kind: auto
  - data: digits
  - module: alternating
  - trainer: default
  - model: gan
  - preset: auto
  - callbacks: null
  - logger: null
  - experiment: null

seed: 0
out: null  # the run's folder; by default a new one under outputs/
init_from: null  # a run or a checkpoint whose weights to start from
note: null  # any text, to tell runs apart in tables

callbacks: {}  # Lightning callbacks, by name
logger: {}  # Lightning loggers beside TensorBoard, by name

data:
  batch_size: 64  # per device
  flip: false  # mirror half of the training pictures
  jitter: 1.0  # enlarge training pictures by this factor, then crop at random
  on_device: auto  # false reads each batch from the memory map

sampler: {}  # keywords of the model's `generate`, such as sampler.truncation or sampler.temperature

evaluation:
  score: ???  # picks best.ckpt and ranks sweeps; each model names its own
  goal: auto  # min, max or an ideal value; auto is the score's own, and min for one from `measure`
  samples: 1000  # the most items, real or generated, that a score uses during training
  features: []  # any of classifier, dinov2, inception
  importance_samples: null  # estimate a VAE's log-likelihood from this many codes per item
  metrics: {}  # your own: +evaluation.metrics.NAME._target_=CLASS
