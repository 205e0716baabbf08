# Paired, offline: from a digit's outline to the digit in one of six inks.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.digit_pairs
size: 32  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
