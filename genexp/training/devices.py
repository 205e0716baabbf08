"""Where a run trains: its accelerator, its processes, its precision."""

import os

import torch
from torch.utils._triton import has_triton

from genexp.errors import UserError
from genexp.gpus import idle_card, require_drivable
from genexp.limits import BYTES_PER_PROCESS, require_memory
from genexp.models.base import Model
from genexp.precision import has_bf16
from genexp.training.settings import Settings, TrainerSettings
from genexp.unused import no_effect

FEWEST_WEIGHTS_FOR_CPU_BF16 = 500_000  # in a smaller model, the casts cost what the products save
NO_TRITON = "torch.compile needs Triton, which is not installed or cannot drive this card"


def started_as_rank() -> bool:
    """Whether torchrun, or genexp's own launcher, started this process as one of several."""
    return "LOCAL_WORLD_SIZE" in os.environ and int(os.environ["WORLD_SIZE"]) > 1


def accelerator_of(trainer: TrainerSettings) -> str:
    """cpu, cuda or mps. `auto` never picks mps, on which genexp has not been tested."""
    asked = trainer.accelerator
    if asked in ("auto", "gpu", "cuda") and torch.cuda.is_available():
        return "cuda"
    if asked in ("gpu", "mps") and torch.backends.mps.is_available():
        return "mps"
    if asked == "mps":
        raise UserError("This machine has no Apple GPU that torch can use. Set trainer.accelerator=cpu.")
    if asked in ("gpu", "cuda"):
        raise UserError(
            idle_card() or "This machine has no CUDA GPU that torch can use. Set trainer.accelerator=cpu."
        )
    return "cpu"


def devices_of(trainer: TrainerSettings) -> list[int]:
    """The devices of this machine that the run uses, one process each."""
    accelerator = accelerator_of(trainer)
    present = torch.cuda.device_count() if accelerator == "cuda" else 1
    asked = present if trainer.devices in ("auto", -1) else trainer.devices
    devices = asked if isinstance(asked, list) else list(range(int(asked)))
    if started_as_rank():
        started = int(os.environ["LOCAL_WORLD_SIZE"])
        if len(devices) not in (1, started):
            raise UserError(
                f"trainer.devices={trainer.devices}, but torchrun started {started} on this node."
            )
        devices = devices if len(devices) == started else list(range(started))
    elif trainer.num_nodes > 1:
        raise UserError("Start a run on several nodes with `torchrun --nnodes N ... -m genexp train ...`.")
    if accelerator != "cpu" and max(devices) >= present:
        raise UserError(f"trainer.devices={trainer.devices}, but this machine has {present} GPU(s).")
    return devices


def world_size_of(trainer: TrainerSettings) -> int:
    return int(os.environ["WORLD_SIZE"]) if started_as_rank() else len(devices_of(trainer))


def check_devices(settings: Settings) -> None:
    """Refuse devices that are not there, and settings for devices that are not used."""
    trainer = settings.trainer
    if isinstance(trainer.devices, int):
        require_memory(
            trainer.devices * BYTES_PER_PROCESS, f"{trainer.devices:,} processes", "Lower trainer.devices."
        )
    if world_size_of(trainer) == 1 and trainer.ddp_timeout:
        no_effect("trainer.ddp_timeout", "the run has one process")
    on_cuda = accelerator_of(trainer) == "cuda"
    for index in devices_of(trainer) if on_cuda else ():
        require_drivable(index, "set trainer.accelerator=cpu")
    for key, is_set in (
        ("module.compile", settings.module.compile),
        ("trainer.benchmark", trainer.benchmark),
    ):
        if is_set and not on_cuda:
            no_effect(key, "it is for an NVIDIA GPU, and this run uses none")
    if settings.module.compile and on_cuda and not has_triton():
        no_effect("module.compile", NO_TRITON)


def uses_bf16(trainer: TrainerSettings, model: Model) -> bool:
    if trainer.precision != "auto":
        return trainer.precision == "bf16-mixed"
    if model.spec.form == "points":  # eight bits of mantissa are too few to place a point
        return False
    accelerator = accelerator_of(trainer)
    return has_bf16(accelerator) and (
        accelerator == "cuda"
        or model.prefers_bf16
        or sum(parameter.numel() for parameter in model.parameters()) >= FEWEST_WEIGHTS_FOR_CPU_BF16
    )
