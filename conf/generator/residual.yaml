# @package model.generator
# CycleGAN's generator: halvings, residual blocks, and back.
_target_: genexp.networks.ResidualTranslator
width: 12
halvings: 2
blocks: 2  # in shared_latent, in each encoder and again in each decoder
norm: instance  # or none
padding: reflect  # or zeros
