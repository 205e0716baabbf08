"""Callbacks that a run may be given. Configs refer to these public names, so they never change."""

from genexp.lazy import public_names

__getattr__, __all__ = public_names(
    "genexp.training.lightning.callbacks",
    {"gradient_norms": ["GradientNorms"], "projector": ["LatentProjector"]},
)
