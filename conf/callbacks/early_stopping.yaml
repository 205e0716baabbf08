# Ends the run when the deciding score has stopped improving.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: null  # by default val/ and evaluation.score
  mode: null  # by default the score's own direction
  patience: 3  # validations; a run has five unless trainer.val_check_interval is set
  min_delta: 0.0
