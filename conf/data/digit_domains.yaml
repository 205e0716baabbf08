# Unpaired, offline: digits, and the negatives of other digits.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.digit_domains
size: null  # a side, or [height, width]
colours: null  # reduce the pictures to a palette of this many colours
