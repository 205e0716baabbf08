# 9,298 handwritten digits, 16x16.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.usps
root: null  # where the files are, or are downloaded to; by default $GENEXP_DATA, else the cache folder
size: null  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
