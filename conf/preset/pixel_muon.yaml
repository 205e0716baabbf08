# @package _global_
# model=pixel_transformer on a CPU. Muon learns far more in a step, but on a GPU it would rule out the CUDA graph.
module:
  optimizer: muon
