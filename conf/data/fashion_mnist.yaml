# 70,000 pictures of clothes, 28x28.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.fashion_mnist
root: null  # where the files are, or are downloaded to; by default $GENEXP_DATA, else the cache folder
size: null  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
