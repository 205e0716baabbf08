# @package _global_
# Follows cyclegan_photos, where a picture is no guess at its translation: sketches, label maps, negatives.
model:
  cycle: 5.0
  pixel: 0.0
  contrastive: 0.5
  untranslated: 0.0
  generator:
    from_input: false
