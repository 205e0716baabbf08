# @package model.network
# A residual encoder and decoder for photos, whose latent starts as a coarse map of the picture.
_target_: genexp.networks.Bottleneck
width: 128  # channels of the smallest maps; they halve at each larger size, down to 16
blocks: 1  # residual blocks at the smallest size, and in the decoder at the next one too
last_side: 8  # halving stops when no side is over this
decoder_activation: leaky_relu  # relu, leaky_relu, silu or tanh
encoder_activation: leaky_relu
decoder_norm: none  # none, batch or layer
encoder_norm: none
