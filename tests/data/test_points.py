"""Points from tables, and rows that may be pictures."""

import numpy as np
import pandas as pd
import pytest

from genexp.data import folder
from genexp.errors import UserError

POINTS = [[1.5, -20], [2.25, 3000], [0.5, 4]]


@pytest.fixture
def read(tmp_path):
    def with_text(text, **keys):
        (tmp_path / "points.csv").write_text(text, encoding="utf-8")
        return folder(tmp_path / "points.csv", **keys)

    return with_text


def used(data):
    table = data.tables[0]
    return table.arrays["x"][np.sort(np.concatenate(list(table.splits.values())))].tolist()


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x,y\n1.5,-20\n2.25,3000\n0.5,4\n", "xy"),
        ("1.5,-20\n2.25,3e3\n.5,4", ""),
        ("Survey of 2020\n\nx;y\r\n1,5;\u221220\r\n;\r\n2,25;3000\r\n0,5;4", "xy"),
        ("1,5;-20\n2,25;3000\n0,5;4", ""),
        ("# x y\n 1.5  -20\n 2.25 3000\n 0.5    4", "xy"),
        (",x,y\n0,1.5,-20\n1,2.25,3000\n2,0.5,4", "xy"),
        ("0,1\n1.5,-20\n2.25,3000\n0.5,4", "01"),
        ('"x" "y"\n"1" 1.5 -20\n"2" 2.25 3000\n"3" 0.5 4', "xy"),
        ("sample,4,5\na1,1.5,-20\na2,2.25,3000\na3,0.5,4", "45"),
        ("Id,x,y\n7,1.5,-20\n8,NA,5\n9,2.25,3000\n10,3,\n11,0.5,4", "xy"),
    ],
    ids=[
        "plain",
        "bare",
        "excel",
        "decimal commas",
        "savetxt",
        "pandas",
        "pandas array",
        "R",
        "spectra",
        "blanks",
    ],
)
def test_a_table_as_people_save_it(read, text, columns):
    data = read(text)
    assert (data.spec.form, used(data), data.spec["x"].columns) == ("points", POINTS, tuple(columns))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_other_formats_bring_their_names_and_classes(tmp_path, suffix):
    frame, path = pd.DataFrame(POINTS, columns=["x", "y"]).assign(kind=list("aba")), tmp_path / f"a.{suffix}"
    write = {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(suffix)
    write(path) if write else frame.to_json(path, orient="records", lines=True)
    data = folder(path)
    assert (used(data), data.spec["x"].columns) == (POINTS, ("x", "y"))
    assert data.spec["label"].vocabularies == {"kind": ("a", "b")}


def test_columns_and_attributes_can_be_chosen(read):
    text = "x,group,y\n-20,1,1.5\n3000,2,2.25\n4,1,0.5"
    assert read(text).spec["x"].columns == ("x", "group", "y")
    data = read(text, columns=["y", "x"], attributes=["Group"])
    assert (used(data), data.spec["label"].vocabularies) == (POINTS, {"group": ("1", "2")})
    with pytest.raises(UserError, match="Did you mean 'group'"):
        read(text, columns=["grup"])


@pytest.mark.parametrize("cell", ["12 kg", '"1,234"', '"1,234.5"'])
def test_a_doubtful_number_is_refused_with_its_row(read, cell):
    with pytest.raises(UserError, match=r"row 2 has '1.*' for y"):
        read(f"x,y\n3,{cell}\n1,2\n5,6")


@pytest.mark.parametrize("layout", ["kaggle", "label first", "label last"])
def test_digits_in_a_csv_are_labelled_pictures(tmp_path, layout):
    pixels = np.random.default_rng(0).integers(256, size=(6, 64)) * (np.arange(64) % 63 > 0)
    frame = pd.DataFrame(pixels).add_prefix("pixel")
    frame.insert(64 if layout == "label last" else 0, "label", [3, 7, 1] * 2)
    frame.to_csv(tmp_path / "train.csv", index=False, header=layout == "kaggle")
    data = folder(tmp_path / "train.csv")
    np.testing.assert_array_equal(data.tables[0].arrays["x"], pixels.reshape(6, 1, 8, 8))
    assert data.tables[0].arrays["label"][:, 0].tolist() == [1, 2, 0] * 2


def test_kind_wins_over_what_the_rows_look_like(tmp_path):
    def shape(rows, **keys):
        np.save(tmp_path / "a.npy", rows)
        return folder(tmp_path / "a.npy", **keys).spec["x"].shape

    random = np.random.default_rng(0)
    smooth = random.random((20, 1, 1)) * np.outer(*[np.hanning(10)] * 2)
    assert shape(random.normal(size=(20, 100))) == shape(random.random((20, 100))) == (100,)
    assert (
        shape(smooth.reshape(20, 100)) == shape(random.normal(size=(20, 100)), kind="pictures") == (1, 10, 10)
    )
    assert shape(smooth.reshape(20, 100), kind="points") == shape(smooth, kind="points") == (100,)
    assert shape(random.random((20, 72)), kind="pictures", size=(8, 9)) == (1, 8, 9)
    with pytest.raises(UserError, match=r"data\.size"):
        shape(random.random((20, 72)), kind="pictures")
