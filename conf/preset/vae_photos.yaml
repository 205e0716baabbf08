# @package _global_
# model=vae on photos. At beta 1 the KL term is slight beside thousands of pixels, and samples are poor.
model:
  observation: gaussian
  beta: 16.0
