"""timm's Muon. Torch's refuses convolutions, and leaves norms and biases to another optimiser."""

from functools import cache
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from genexp.lazy import postponed
from genexp.precision import has_bf16


@cache
def muon_class() -> Any:
    with postponed("timm"), postponed("timm.optim"):  # or all of its networks would be imported
        muon: Any = import_module("timm.optim.muon")
    orthogonalise = muon.zeropower_via_newtonschulz

    def in_the_fastest_type(update: Tensor, *arguments: Any, **options: Any) -> Tensor:
        # timm always takes bf16, which most laptops emulate at a twentieth of the speed of fp32.
        dtype = torch.bfloat16 if has_bf16(update.device.type) else torch.float32
        return orthogonalise(update, *arguments, **{"dtype": dtype} | options)

    muon.zeropower_via_newtonschulz = in_the_fastest_type
    return muon.Muon
