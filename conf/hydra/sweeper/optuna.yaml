# A search by Optuna, which genexp drives itself.
defaults:
  - sampler: tpe

n_trials: 20
n_jobs: null  # trials that are asked for at once; by default -j, on Slurm 2, else 1
params: null  # ranges, as on the command line
