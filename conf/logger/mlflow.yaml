# MLflow. Needs the mlflow extra.
mlflow:
  _target_: pytorch_lightning.loggers.MLFlowLogger
  experiment_name: genexp
  run_name: null  # by default the run folder's
  tags: null
  tracking_uri: null  # by default $MLFLOW_TRACKING_URI, else MLflow's own store in the current folder
