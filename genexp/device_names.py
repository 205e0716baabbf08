"""What --device may say. Needs no torch."""

import re

from genexp.errors import UserError

CHOICES = "auto, cpu, cuda or cuda:N"


def parsed_device(name: object) -> tuple[str, int | None]:
    """The accelerator (auto, cpu, mps or cuda), and the GPU's number if one is given."""
    if str(name) in ("auto", "cpu", "mps"):
        return str(name), None
    if match := re.fullmatch(r"(?:cuda|gpu)(?::([0-9]+))?", str(name)):
        return "cuda", int(match[1]) if match[1] else None
    raise UserError(f"There is no device '{name}'. Give {CHOICES}.")
