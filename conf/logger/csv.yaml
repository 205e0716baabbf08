# Every logged value, in csv/metrics.csv of the run's folder.
csv:
  _target_: pytorch_lightning.loggers.CSVLogger
  save_dir: null  # by default the run's folder
