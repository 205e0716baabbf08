# The bundled digits in six inks, drawn with a small palette.
defaults:
  - override /kind@_global_.kind: pictures

_target_: genexp.data.colour_digits
size: 20  # a side, or [height, width]
colours: 24  # the size of the palette
