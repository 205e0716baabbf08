import numpy as np
import pytest

from genexp import UserError
from genexp.data import Dataset, DataSpec, Field, Table
from genexp.data.validation import check

PICTURES = np.zeros((3, 1, 4, 4), "uint8")
SPLITS = dict(zip(("train", "val", "test"), np.arange(3)[:, None], strict=True))


@pytest.mark.parametrize(
    ("form", "field", "array", "splits", "words"),
    [
        ("picture", Field("picture", (1, 4, 4)), PICTURES, SPLITS, "Did you mean 'pictures'"),
        ("pictures", Field("pictures", (1, 4, 4)), PICTURES, SPLITS, "Did you mean 'picture'"),
        ("pictures", Field("picture", (1, 4, 4)), PICTURES / 255, SPLITS, "needs 3-dimensional uint8"),
        ("pictures", Field("picture", (4, 4)), PICTURES[:, 0], SPLITS, "needs 3-dimensional uint8"),
        ("pictures", Field("picture", (1, 4, 4)), PICTURES, {"train": np.arange(3)}, "train, val and test"),
        ("pictures", Field("labels", (1,)), np.zeros((3, 1), "int64"), SPLITS, "vocabularies="),
    ],
)
def test_a_users_data_set_is_held_to_its_spec(form, field, array, splits, words):
    with pytest.raises(UserError, match=words):
        check(Dataset(DataSpec(form, {"x": field}), [Table({"x": array}, splits)], ""))
