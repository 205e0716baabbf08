defaults:
  - _self_
  - kind: pictures
  - data: digits
  - module: alternating
  - trainer: default
  - model: gan
  - optional tuned: ${model}_${kind}
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
out: null  # the run's folder; by default a new one under outputs/
init_from: null  # a run or a checkpoint whose weights to start from

data:
  batch_size: 64  # per device
  flip: false  # mirror half of the training pictures
  jitter: 1.0  # enlarge training pictures by this factor, then crop at random
  on_device: auto  # false reads each batch from the memory map

evaluation:
  score: ???  # picks best.ckpt and ranks sweeps; each model names its own
  goal: auto  # min, max or an ideal value; auto is the score's own, and min for one from `measure`
  samples: 1000  # the most items, real or generated, that a score uses during training
  features: []  # any of classifier, dinov2, inception
  importance_samples: null  # estimate a VAE's log-likelihood from this many codes per item
  metrics: {}  # your own: +evaluation.metrics.NAME._target_=CLASS

hydra:
  output_subdir: null
  run:
    dir: .
  job:
    name: genexp
    chdir: false
  sweep:
    dir: .
  help:
    template: |
      usage: genexp train [KEY=VALUE ...] [-m] [-j N] [Hydra's flags]

      Train a model, or with -m sweep over comma-separated values and rank the runs.

        genexp train model=vae data=mnist trainer.max_steps=20000 out=runs/vae
        genexp train model=gan data=folder data.path=~/photos data.size=64
        genexp train -m -j 2 module.lr=1e-4,3e-4 seed=0,1,2 out=runs/rates

      `genexp list` shows the models, data and experiments; --hydra-help shows the flags.
      These keys can be set, given the choices on this command line:

      $CONFIG
