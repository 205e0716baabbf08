# @package _global_
# Follows shared_latent_photos, where a picture is no guess at its translation.
model:
  cycle: 5.0
  pixel: 0.0
  untranslated: 0.0
  tied: 2
  generator:
    from_input: false
