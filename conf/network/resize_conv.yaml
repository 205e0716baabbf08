# @package model.network
# For photos: dcgan with a decoder that ends by enlarging and convolving, which avoids checkerboards.
defaults:
  - dcgan@_here_
  - _self_

_target_: genexp.networks.ResizeConv
width: 32  # the decoder's maps have 6, 4, 2, 1, 3/4 and then 1/2 times this, from the smallest up
decoder_activation: leaky_relu
