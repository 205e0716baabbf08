# Keeps the best few checkpoints, under checkpoints/top.
model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  monitor: null  # by default val/ and evaluation.score
  mode: null  # by default the score's own direction
  save_top_k: 3  # -1 keeps one for every validation
  dirpath: null
  filename: null
