"""Fast, config-driven experiments with deep generative models."""

from genexp.lazy import public_names

__getattr__, __all__ = public_names(
    __name__,
    {
        "errors": ["UserError"],
        "evaluating": ["evaluate"],
        "api": ["resume", "train"],
        "sweeps.api": ["compare"],
        "loading": ["load"],
    },
)
