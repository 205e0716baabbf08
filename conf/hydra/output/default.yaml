# @package hydra
# genexp makes the folders itself, from `out`.
output_subdir: null
run:
  dir: .
sweep:
  dir: .
  subdir: .
