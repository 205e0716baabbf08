import shutil

import numpy as np
import pytest

from genexp.data import folder
from genexp.data.splits import TEST, TRAIN, VAL, split


def sides_of(labels, digests=None, fewest=5):
    n = len(labels)
    digests = np.arange(n) if digests is None else digests
    return split(np.full(n, TRAIN), (), digests, np.reshape(labels, (n, -1)), 0.1, fewest)


def test_every_class_is_in_every_split_in_proportion():
    labels = np.repeat([0, 1, 2, 3], [500, 100, 3, 1])
    sides = sides_of(labels)
    counts = [np.bincount(labels[sides == side], minlength=4).tolist() for side in (TRAIN, VAL, TEST)]
    assert counts == [[400, 80, 1, 1], [50, 10, 1, 0], [50, 10, 1, 0]]


def test_rare_combinations_are_held_out_too_and_every_value_is_trained_on():
    labels = np.random.default_rng(0).integers(300, size=(1000, 3))
    sides = sides_of(labels)
    assert np.bincount(sides).tolist() == [800, 100, 100]
    assert all(set(values[sides == TRAIN]) == set(values) for values in labels.T)


def test_copies_stay_on_one_side(draw, names):
    root = draw(*(f"{i}.png" for i in range(60)))
    for i in range(60):
        shutil.copy(root / f"{i}.png", root / f"copy of {i}.png")
    held_out = names(folder(root), "test")
    assert len(held_out) == 12
    assert len({name.removeprefix("copy of ") for name in held_out}) == 6


def test_the_split_survives_new_items_and_another_size(draw, names):
    assert (sides_of(np.zeros(1000, int)) != sides_of(np.zeros(1010, int))[:1000]).sum() <= 6
    root = draw(*(f"{i}.png" for i in range(60)))
    assert names(folder(root, size=4), "test") == names(folder(root, size=8), "test")


def test_too_few_items_are_all_trained_on():
    assert (sides_of(np.arange(30) % 2) == TRAIN).all()


@pytest.mark.parametrize("route", ["{i}.png", "{kind}/{i}.png"])
def test_labels_do_not_move_the_split(draw, names, tmp_path, route):
    root = draw(*(route.format(kind=i % 2, i=i) for i in range(100)))
    (table := tmp_path / "tags.csv").write_text("".join(f"{i}.png,c{i % 7}\n" for i in range(5, 100)))
    plain, labelled = folder(root, class_folders=False), folder(root, labels=table)
    assert len(names(labelled)) == 95
    for side in ("train", "val", "test"):
        assert names(labelled, side) == names(plain, side) & names(labelled)
        assert names(folder(root), side) == names(plain, side)

    rare = min(names(plain, "test"))
    table.write_text("".join(f"{name},{'rare' if name == rare else 'usual'}\n" for name in names(plain)))
    assert names(folder(root, labels=table), "test") == names(plain, "test") - {rare}


@pytest.mark.parametrize(
    ("name", "key", "row", "val"),
    [
        ("pictures/list_eval_partition.txt", None, "{i}.png {number}", {"7.png"}),
        ("splits.csv", "test_files", "{word},{i}.png", {"7.png"}),
        ("tags.csv", "labels", "{i}.png,{word},c{kind}", {"7.png"}),
        ("test.txt", "test_files", "{if_test}", set()),
    ],
)
def test_a_table_gives_the_splits(draw, names, tmp_path, name, key, row, val):
    root, numbers = draw(*(f"{i}.png" for i in range(10))), [0] * 7 + [1, 2, 2]
    rows = [
        row.format(
            i=i, number=n, word=("Train", "valid", "test")[n], kind=i % 2, if_test=f"{i}.png" * (n == 2)
        )
        for i, n in enumerate(numbers)
    ]
    (tmp_path / name).write_text("\n".join(rows))
    data = folder(root, **({key: tmp_path / name} if key else {}))
    assert (names(data, "val"), names(data, "test")) == (val, {"8.png", "9.png"})


def test_a_validation_folder_of_copies_gets_a_note(draw):
    root = draw("train/1.png", "train/2.png")
    shutil.copytree(root / "train", root / "val")
    assert "2 of the validation items have an exact copy" in folder(root).notes[0]
