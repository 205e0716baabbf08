# Puts the latent space into TensorBoard's projector, with thumbnails.
projector:
  _target_: genexp.callbacks.LatentProjector
  items: 500
