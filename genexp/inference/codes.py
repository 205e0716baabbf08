"""Files of latent codes: what `genexp encode` writes, and `genexp sample --codes` reads."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from genexp.data.io.files import read_text, reading
from genexp.errors import UserError

CONDITION = "condition"


def code_rows(names: list[str], conditions: list[str], codes: Tensor) -> Iterator[list[str | float]]:
    """A header, and a row for each code. `conditions` may be empty."""
    texts = {"file": names} | ({CONDITION: conditions} if conditions else {})
    yield [*texts, *(f"z{dim}" for dim in range(codes.shape[1]))]
    for *cells, code in zip(*texts.values(), codes, strict=True):
        yield [*cells, *code.tolist()]


def read_codes(path: Path, size: int) -> tuple[Tensor, list[str]]:
    """(N, `size`) codes, and their conditions if the file has them."""
    conditions: list[str] = []
    if path.suffix.lower() == ".npy":
        with reading(path) as stream:
            codes = np.atleast_2d(np.load(stream)).astype(np.float32)
    else:
        codes, conditions = _from_table(path)
    if codes.shape[1:] != (size,) or not len(codes) or not np.isfinite(codes).all():
        raise UserError(
            f"{path} must hold a row of {size} finite numbers for each code of this model, as "
            f"`genexp encode` writes them, and it holds {' x '.join(map(str, codes.shape))}."
        )
    return torch.from_numpy(codes), conditions


def _from_table(path: Path) -> tuple[np.ndarray, list[str]]:
    lines = [line for line in read_text(path).splitlines() if line.strip(" ,;\t")] or [""]
    delimiter = next((each for each in "\t;," if each in lines[0]), " ")
    first, *rows = csv.reader(map(str.strip, lines), delimiter=delimiter, skipinitialspace=True)
    dims = {int(name[1:]): column for column, name in enumerate(first) if re.fullmatch(r"z\d+", name)}
    columns = [dims[dim] for dim in sorted(dims)] or range(len(first))
    codes, conditions = [], []
    for number, row in enumerate(rows if dims else chain([first], rows), 1):
        try:
            if len(row) != len(first):
                raise ValueError(f"it has {len(row)} cells, and the first line has {len(first)}")
            # Where a spreadsheet separates cells by semicolons, its decimal mark is a comma.
            codes.append([float(row[column].replace(",", ".")) for column in columns])
        except ValueError as error:
            raise UserError(
                f"Row {number} of {path} is not a code: {error}. "
                "Give only numbers, or head their columns z0, z1 and so on."
            ) from None
        if CONDITION in first:
            conditions.append(re.sub(r"^'(?=[=+@-])", "", row[first.index(CONDITION)]))
    return np.array(codes, np.float32), conditions
