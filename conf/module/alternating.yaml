# These hold for every update, unless module.updates.<name> says otherwise.
optimizer: adam  # adam, adamw, rmsprop, sgd or muon; or a class, such as torch.optim.RAdam
optimizer_args: {}  # further arguments of muon or of a class
lr: 1e-3
betas: [0.9, 0.999]  # the first is the momentum of sgd and muon
eps: 1e-8
weight_decay: 0.0
decay_norms_and_biases: false
schedule: constant  # or linear or cosine, which reach 0 at trainer.max_steps; or a scheduler class
schedule_args: {}  # the arguments of a scheduler class
decay_from: 0.0  # the share of the run after which the learning rate starts to fall
warmup_steps: 0
clip_norm: null  # the largest gradient norm

updates: {}

ema_decay: 0.999  # 0 turns the EMA of the weights off
cuda_graph: true
compile: false  # on a GPU: faster steps, after a minute or two of compiling
checkpoint_seconds: 300  # last.ckpt is also written with each set of figures
