# @package model.network
# bottleneck at twice the width and depth, for a GPU.
defaults:
  - bottleneck@_here_
  - _self_

width: 256
blocks: 2
