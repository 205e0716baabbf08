# Logs each optimiser's learning rate, and on request its momentum.
learning_rate_monitor:
  _target_: pytorch_lightning.callbacks.LearningRateMonitor
  logging_interval: step
  log_momentum: false
