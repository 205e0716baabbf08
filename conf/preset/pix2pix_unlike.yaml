# @package _global_
# Follows translation_photos, where a picture is no guess at its partner.
model:
  generator:
    from_input: false
