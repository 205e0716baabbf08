# @package model.network
# A U-Net over patches, for flow matching and diffusion.
_target_: genexp.networks.DenoisingUNet
grid: 16  # patches along the longer side, at most
widths: [32, 64]  # channels at each level; each level halves the grid
blocks: [1, 2]  # at each level, on the way down and again on the way up
attention: 0  # how many of the coarsest levels have self-attention
dropout: 0.0
embedding_size: 64  # of the time and the labels
