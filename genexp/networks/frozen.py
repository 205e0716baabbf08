"""Frozen networks that others have trained, by their timm names."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from genexp.errors import UserError
from genexp.networks.picture_layers import resized
from genexp.networks.weights import cached_weights

LAST_STAGE = 4


class _Loaded(NamedTuple):
    network: Any
    gain: Tensor  # with `offset`, takes [-1, 1] to what the network saw in its training
    offset: Tensor
    size: tuple[int, ...] | None  # if it takes only one


class FrozenNetwork(nn.Module):
    """Takes (N, 1, 3 or 4, H, W) pictures in [-1, 1]; transparency shows white. Gradients reach the pictures.

    The network is loaded at the first call, on the pictures' device and in autocast's type. It is no
    submodule, so `train()`, optimisers, regularisers, the EMA copy and checkpoints never meet it.
    `options` go to `timm.create_model`.
    """

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__()
        self.name, self.options = name, options
        self._loaded: dict[tuple[Any, ...], _Loaded] = {}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_loaded": {}}

    def forward(self, x: Tensor) -> Tensor:
        """Pooled features, (N, F)."""
        network, x = self._prepared(x, ())
        return network(x)

    def last_map(self, x: Tensor) -> Tensor:
        """The features before pooling, in the network's own layout."""
        network, x = self._prepared(x, ())
        return network.forward_features(x)

    def stage_maps(self, x: Tensor, stages: Sequence[int]) -> list[Tensor]:
        """(N, C, h, w) maps of `stages`, which ascend. The network runs no further than the last of them.

        Stages 1 to 4 of a convolutional network have strides of 4, 8, 16 and 32, and 0 is its stem.
        A transformer's are its last blocks.
        """
        network, x = self._prepared(x, tuple(stages))
        is_nhwc = getattr(network, "output_fmt", None) == "NHWC"
        return [each.permute(0, 3, 1, 2) if is_nhwc else each for each in network(x)]

    def _prepared(self, x: Tensor, stages: tuple[int, ...]) -> tuple[Any, Tensor]:
        kind = x.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        key = (stages, x.device, dtype)
        if key not in self._loaded:
            load: Callable[..., _Loaded] = torch.compiler.disable(self._load)
            self._loaded[key] = load(*key)
        network, gain, offset, size = self._loaded[key]
        x = x.float()
        if x.shape[1] == 4:
            x = 1 + (x[:, :3] - 1) * (x[:, 3:] + 1) / 2
        x = torch.addcmul(offset, resized(x, size) if size else x, gain)
        return network, x.to(dtype, memory_format=torch.channels_last)

    def _load(self, stages: tuple[int, ...], device: torch.device, dtype: torch.dtype) -> _Loaded:
        # Building draws random weights, which must not move the stream of the step that happens to load.
        with torch.random.fork_rng([]), torch.inference_mode(False), torch.autocast("cpu", enabled=False):
            network = self._create(stages).eval()
            settings = network.pretrained_cfg
            if stages and re.match(r"resnet\d", self.name):
                from torch.fx.experimental.optimization import fuse

                network = fuse(network)  # batch norms into convolutions; not every family can be traced
            network.requires_grad_(False).to(device, dtype, memory_format=torch.channels_last)
            mean, std = torch.tensor([settings["mean"], settings["std"]], device=device)[..., None, None]
            is_fixed = settings.get("fixed_input_size") and "img_size" not in self.options
            size = tuple(settings["input_size"][1:]) if is_fixed else None
            return _Loaded(network, 0.5 / std, (0.5 - mean) / std, size)

    def _create(self, stages: tuple[int, ...]) -> Any:
        import timm

        options = {"num_classes": 0, **self.options}
        if stages:
            options |= {"features_only": True, "out_indices": [stage - LAST_STAGE - 1 for stage in stages]}
        if file := cached_weights(self.name):  # or timm would ask the hub at every run
            options["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
        try:
            return timm.create_model(self.name, pretrained=True, **options)
        except (OSError, RuntimeError) as error:
            raise UserError(
                f"Could not load the pretrained network '{self.name}': {error}\n"
                "Check the name, and connect to the internet once so that its weights can be cached."
            ) from error
        except (IndexError, AssertionError) as error:
            raise UserError(
                f"The network '{self.name}' has no stages {list(stages)}. Many have no stage 0: try [1,2,3]."
            ) from error
