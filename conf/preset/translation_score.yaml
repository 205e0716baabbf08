# @package _global_
# Picks best.ckpt by a score that sees the quality of photos, where DINOv2 can be had.
evaluation:
  score: dino_translation_error
