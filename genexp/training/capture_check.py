"""Finds, on any device, what would make a CUDA graph fail or replay wrongly."""

import traceback
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

aten = torch.ops.aten
TORCH_FOLDER = str(Path(torch.__file__).parent)


class Trace(TorchDispatchMode):
    """Records each operation with its shapes and constants, and the first one that needs the host."""

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[tuple[Any, ...]] = []
        self.obstacle: str | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        inputs = tree_leaves((args, kwargs))
        if self.obstacle is None and (problem := _problem(func, args, inputs + tree_leaves(result))):
            self.obstacle = f"{_caller()} {problem} ({func})"
        constants = (item for item in inputs if isinstance(item, int | float))
        self.operations.append(
            (func, *(item.shape for item in inputs if isinstance(item, Tensor)), *constants)
        )
        return result


def obstacle_between(first: Trace, second: Trace) -> str | None:
    """Why two iterations cannot be one graph, if they cannot."""
    if obstacle := first.obstacle or second.obstacle:
        return obstacle
    for before, after in zip(
        [*first.operations, ("the end",)], [*second.operations, ("the end",)], strict=False
    ):
        if before != after:
            return f"its operations, shapes or constants change between iterations (first at {before[0]})"
    return None


def _problem(func: Any, args: Any, values: list[Any]) -> str | None:
    if torch.Tag.data_dependent_output in func.tags:
        return "reads a tensor's value on the host"
    if func is aten.index.Tensor:
        is_dynamic = any(index is not None and index.dtype == torch.bool for index in args[1])
    else:
        is_dynamic = torch.Tag.dynamic_output_shape in func.tags
    if is_dynamic:
        return "makes a tensor whose shape depends on values"
    devices = {value.device.type for value in values if isinstance(value, Tensor) and value.dim()}
    devices.discard("meta")  # holds no data: forward-mode derivatives work out shapes there
    if (func is aten.lift_fresh.default and args[0].dim()) or len(devices) > 1:
        return "copies a tensor between the host and the device"
    return None


def _caller() -> str:
    frames = (f for f in reversed(traceback.extract_stack()) if not f.filename.startswith(TORCH_FOLDER))
    frame = next(frame for frame in frames if frame.filename != __file__)
    return f"{Path(frame.filename).name}:{frame.lineno}"
