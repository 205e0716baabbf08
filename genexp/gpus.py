"""Whether the installed torch can drive this machine's NVIDIA card, and the cure if it cannot."""

import os
import re
import shutil
import subprocess
import warnings
from contextlib import suppress

import torch

from genexp.errors import UserError

OLDEST_FOR_CUDA_13, OLDEST_FOR_CUDA_12 = (7, 5), (5, 0)  # compute capabilities in torch's builds


def require_drivable(index: int, way_out: str) -> None:
    """Torch calls such a card available, and then fails at its first kernel."""
    if torch.version.hip:
        return
    with warnings.catch_warnings(action="ignore"):  # torch's own, which runs to a page
        capability, name = torch.cuda.get_device_capability(index), torch.cuda.get_device_name(index)
    builds = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    # Machine code runs on the later cards of its family, and PTX on any later card.
    if not builds or any(
        (int(major), int(minor)) <= capability and (kind == "compute" or int(major) == capability[0])
        for kind, major, minor in builds
    ):
        return
    raise UserError(
        f"torch {torch.__version__} has no kernels for this {name} (compute capability "
        f"{capability[0]}.{capability[1]}). {_cure(capability)}\nOr {way_out}."
    )


def idle_card() -> str | None:
    """For a machine on which torch sees no GPU: a message, if the driver sees one."""
    if "CUDA_VISIBLE_DEVICES" in os.environ or not (program := shutil.which("nvidia-smi")):
        return None
    query = [program, "--query-gpu=name,compute_cap", "--format=csv,noheader"]
    with suppress(OSError, subprocess.TimeoutExpired):
        listing = subprocess.run(query, capture_output=True, text=True, errors="replace", timeout=5).stdout
        if card := re.match(r"(.+), (\d+)\.(\d)", listing):
            start = f"torch {torch.__version__} cannot use this machine's {card[1]}"
            if torch.version.cuda:
                return f"{start}. Update NVIDIA's driver to one for CUDA {torch.version.cuda}."
            return f"{start}: it is a build for the CPU. {_cure((int(card[2]), int(card[3])))}"
    return None


def _cure(capability: tuple[int, int]) -> str:
    if capability < OLDEST_FOR_CUDA_12:
        return "No current build supports so old a card."
    index = f"https://download.pytorch.org/whl/{'cu126' if capability < OLDEST_FOR_CUDA_13 else 'cu130'}"
    return f"Install a build for it:\n  pip install --force-reinstall torch torchvision --index-url {index}"
