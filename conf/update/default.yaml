# One update of an iteration. A null takes the value of the same key under `module`.
repeats: 1  # each repeat gets a fresh batch
lr_factor: 1.0  # multiplies the learning rate, so that a sweep over module.lr keeps the updates' ratio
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
