# @package _global_
# model=pixel_transformer on a CPU. Muon learns more in a step, but on a GPU it rules out the CUDA graph.
module:
  optimizer: muon
