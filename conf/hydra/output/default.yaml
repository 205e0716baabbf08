# @package hydra
# genexp makes the folders itself, from `out`.
run:
  dir: .
sweep:
  dir: .
  subdir: .
