# @package model.network
# For pixel models: causal self-attention, with rotary positions for rows and columns.
_target_: genexp.networks.CausalTransformer
_partial_: true
width: 64  # features of a token; a multiple of 4 x heads
layers: 2
heads: 2
reach: 2  # how far the convolution that makes the tokens sees: 2 is 5x5
dropout: 0.0  # of what each attention and each MLP adds
