"""A model's generator, decoder or translator as one ONNX file."""

import logging
import math
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from genexp.errors import UserError
from genexp.files import replacing
from genexp.limits import require_memory
from genexp.models.base import Model
from genexp.models.protocols import Decodes, Domain, Translates

TOLERANCE = 1e-3


class _Ability(nn.Module):
    def __init__(self, model: Model, method: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        return self.method(*inputs)


def export(
    model: Model,
    path: Path,
    to: Domain = "b",
    size: tuple[int, ...] | None = None,
    scale: float | None = None,
) -> str:
    """Write the file once onnxruntime agrees with torch on it, and return its signature."""
    method, examples = _ability(model, to, size, scale)
    if not (find_spec("onnxscript") and find_spec("onnxruntime")):
        raise UserError("Export needs three more packages: pip install onnx onnxruntime onnxscript")
    import onnxruntime

    inputs, batch = examples(2), torch.export.Dim("batch")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Ability(model, method).eval(),
            (tuple(inputs.values()),),
            input_names=list(inputs),
            output_names=["output"],
            dynamic_shapes=(tuple({0: batch} for _ in inputs),),
            verbose=False,
        )
    assert program is not None
    content = program.model_proto.SerializeToString()
    check = examples(3)
    (theirs,) = onnxruntime.InferenceSession(content).run(
        None, {name: x.numpy() for name, x in check.items()}
    )
    with torch.no_grad():
        ours = method(*check.values()).numpy()
    if not np.allclose(theirs, ours, rtol=TOLERANCE, atol=TOLERANCE):
        raise UserError(
            f"The export differs from the model by {abs(theirs - ours).max():.3g}, so it was not saved."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
    takes = ", ".join(_signature(name, x.shape) for name, x in check.items())
    return f"{takes} -> {_signature('output', ours.shape)}"


def _signature(name: str, shape: tuple[int, ...]) -> str:
    return f"{name} (batch, {', '.join(map(str, shape[1:]))})"


def _ability(
    model: Model, to: Domain, size: tuple[int, ...] | None, scale: float | None
) -> tuple[Callable[..., Tensor], Callable[[int], dict[str, Tensor]]]:
    """What to export, and a maker of example inputs for a batch size."""
    if isinstance(model, Translates):
        channels, *trained = model.spec["a" if to == "b" else "b"].shape
        shape = (channels, *(size or trained))
        require_memory(256 * math.prod(shape), "Exporting at this size", "Lower --size.")
        options: dict[str, Any] = {} if scale is None else {"scale": scale}
        translate: Callable[..., Tensor] = partial(model.translate, to=to, **options)
        translate(torch.zeros(1, *shape))  # a refusal is clearer here than inside the exporter
        noise_size = getattr(model, "noise_size", 0)

        def pictures(n: int) -> dict[str, Tensor]:
            noise = {"z": torch.randn(n, noise_size)} if noise_size else {}
            return {"x": torch.rand(n, *shape) * 2 - 1} | noise

        return lambda x, *z: translate(x, z=z[0]) if z else translate(x), pictures
    if not isinstance(model, Decodes):
        raise UserError(
            f"{type(model).__name__} samples in a loop or by a random choice, not in one pass through a "
            "network, so it has no ONNX form. Use genexp.load(RUN).sample(n) from Python."
        )
    if size or scale is not None:
        raise UserError(
            "--size and --scale are for translators. A generator draws at the size that it was trained on."
        )

    def codes(n: int) -> dict[str, Tensor]:
        inputs = {"z": torch.randn(n, model.code_size)}
        if field := model.condition_field:
            inputs["labels"] = torch.stack([torch.randint(count, (n,)) for count in field.class_counts], 1)
        return inputs

    return model.decode, codes
