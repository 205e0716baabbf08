template: |
  usage: genexp train [KEY=VALUE ...] [-m] [-j N] [--prune] [Hydra's flags]

  Train a model, or with -m sweep over comma-separated values and rank the runs.

    genexp train model=vae data=mnist trainer.max_steps=20000 out=runs/vae
    genexp train model=gan data=folder data.path=~/photos data.size=64
    genexp train -m -j 2 module.lr=1e-4,3e-4 seed=0,1,2 out=runs/rates

  `genexp list` shows the models, data and experiments; --hydra-help shows the flags.
  These keys can be set, given the choices on this command line:

  $CONFIG
