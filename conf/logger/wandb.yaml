# Weights & Biases. Needs the wandb extra.
wandb:
  _target_: pytorch_lightning.loggers.WandbLogger
  project: genexp
  name: null  # by default the run folder's
  group: null  # by default the sweep folder's name
  tags: null
  entity: null
  offline: false
  save_dir: null  # by default the run's folder
