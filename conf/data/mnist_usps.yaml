# Unpaired: MNIST as domain a, USPS as domain b.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.mnist_usps
root: null  # where the files are, or are downloaded to; by default $GENEXP_DATA, else the cache folder
size: 28  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
