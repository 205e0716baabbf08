"""Refuses a data set that contradicts its own spec, as one that a user has built may."""

from typing import get_args

import numpy as np

from genexp.data.dataset import Dataset, Split, Table
from genexp.data.spec import Field, Form
from genexp.errors import UserError, suggest

KINDS = {  # the dimensions and the type of an item
    "picture": (3, "uint8"),
    "points": (1, "float32"),
    "sound": (2, "float32"),
    "labels": (1, "int64"),
}


def check(data: Dataset) -> None:
    if not isinstance(data, Dataset):
        raise UserError(
            f"data._target_ must return a torch or a genexp.data Dataset, not a {type(data).__name__}."
        )
    if data.spec.form not in get_args(Form):
        raise UserError(
            f"A DataSpec has no form '{data.spec.form}'. {suggest(data.spec.form, get_args(Form))}"
        )
    for name, field in data.spec.fields.items():
        table = next((table for table in data.tables if name in table.arrays), None)
        if table is None:
            raise UserError(f"The DataSpec has a field '{name}', but no Table has an array of that name.")
        if table.splits.keys() != set(get_args(Split)) or not len(table.splits["train"]):
            raise UserError("A Table's splits are train, val and test. Only the last two may be empty.")
        _check_field(name, field, table)


def _check_field(name: str, field: Field, table: Table) -> None:
    if field.kind not in KINDS:
        raise UserError(f"The field '{name}' has no kind '{field.kind}'. {suggest(field.kind, KINDS)}")
    item = np.asarray(table.arrays[name][table.splits["train"][:1]])[0]
    dimensions, dtype = KINDS[field.kind]
    if field.kind == "picture" and field.own_range:
        dtype = "float32" if item.dtype == np.float32 else dtype
    if (item.shape, item.ndim, item.dtype) != (tuple(field.shape), dimensions, dtype):
        raise UserError(
            f"The field '{name}' needs {dimensions}-dimensional {dtype} items of its shape {field.shape}, "
            f"but its array has {item.dtype} items of shape {item.shape}."
        )
    if field.kind == "labels" and len(field.vocabularies) != len(item):
        raise UserError(
            f"The field '{name}' needs a vocabulary for each attribute, "
            'as in vocabularies={"animal": ("cat", "dog")}.'
        )
