# 5,000 MNIST digits, 28x28, with no download.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.digits
size: null  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
