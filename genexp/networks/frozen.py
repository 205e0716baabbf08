"""Frozen networks that others have trained."""

from typing import Any

from torch import Tensor, nn

from genexp.errors import UserError


def pretrained(name: str, **options: Any) -> nn.Module:
    """A timm network without its classifier, frozen and in eval mode. `options` go to `create_model`.

    It expects pictures as `as_trained` gives them.
    """
    try:
        import timm
    except ImportError:
        raise UserError(f"The network '{name}' needs timm: pip install timm.") from None
    try:
        network = timm.create_model(name, pretrained=True, num_classes=0, **options)
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"Could not load the pretrained network '{name}': {error}\n"
            "Check the name, and connect to the internet once so that its weights can be cached."
        ) from error
    return network.eval().requires_grad_(False)


def as_trained(network: Any, x: Tensor) -> Tensor:
    """Grey or colour pictures in [-1, 1], scaled as the timm `network` saw them in its training."""
    mean, std = (x.new_tensor(network.pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    return ((x + 1) / 2 - mean) / std
