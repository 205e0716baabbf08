# @package model
# Trained from scratch: a GAN's is the encoder of model.network, and a translator's is model.discriminator.
projected: null
