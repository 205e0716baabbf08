# @package model.network
# Fully connected layers, for flow matching and diffusion on points.
_target_: genexp.networks.DenoisingMlp
widths: [128, 128, 128]
octaves: 4  # it also reads sines and cosines of the input, at this many frequencies
embedding_size: 32  # of the time and the labels
