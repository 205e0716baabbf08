# @package model.generator
# For photos: a quick U-Net whose coarse levels decide where its fine levels paint.
_target_: genexp.networks.GatedUNet
width: 32
halvings: 4
blocks: 1
from_input: true  # start near the identity, and paint over the input
