"""Well-known layouts, read as they lie."""

import io
import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from genexp.data import folder, paired, unpaired
from genexp.errors import UserError


def shades(data, field):
    return data.table_of(field).arrays[field][:][:, 0, 0, 0].tolist()


@pytest.mark.parametrize("name", ["metadata.jsonl", "metadata.csv"])
@pytest.mark.parametrize("is_given", [False, True])
def test_each_split_has_its_own_metadata(draw, labels, name, is_given):
    kinds = {"train": ("cat", "dog"), "test": ("dog", "cat")}
    for split, words in kinds.items():
        root = draw(f"{split}/0.png", f"{split}/1.png")
        rows = [{"file_name": f"{i}.png", "kind": word} for i, word in enumerate(words)]
        lines = (
            map(json.dumps, rows) if name.endswith("l") else map(",".join, [rows[0], *map(dict.values, rows)])
        )
        (root / split / name).write_text("\n".join(lines))
    data = folder(root, labels=root / "train" / name if is_given else None)
    assert labels(data) == {f"{split}/{i}.png": (words[i],) for split, words in kinds.items() for i in (0, 1)}


def test_metadata_that_nobody_asked_for_costs_no_file(draw, names):
    root = draw("0.png", "1.png", "2.png")
    (root / "metadata.csv").write_text("file_name,kind\n0.png,cat\n1.png,dog")
    data = folder(root)
    assert (len(names(data)), "label" in data.spec) == (3, False)
    assert "metadata.csv is not used" in data.notes[0]
    assert len(names(folder(root, attributes=["kind"]))) == 2


def png(shade):
    Image.new("L", (8, 8), shade).save(stream := io.BytesIO(), "PNG")
    return {"bytes": stream.getvalue(), "path": None}


def test_parquet_shards_bring_pictures_class_names_and_splits(tmp_path):
    features = json.dumps({"info": {"features": {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}}})
    (tmp_path / "data").mkdir()
    (tmp_path / "README.md").write_text("A data set")
    for name, first in (
        ("train-00000-of-00002", 10),
        ("train-00001-of-00002", 20),
        ("test-00000-of-00001", 30),
    ):
        table = pa.table({"image": [png(first), png(first + 1)], "label": [0, 1]})
        pq.write_table(
            table.replace_schema_metadata({"huggingface": features}), tmp_path / "data" / f"{name}.parquet"
        )
    data = folder(tmp_path)
    assert data.spec["label"].vocabularies == {"label": ("cat", "dog")}
    for split, expected in (("train", [10, 11, 20, 21]), ("test", [30, 31])):
        batch = data.tables[0].read(data.tables[0].splits[split])
        assert batch["x"][:, 0, 0, 0].tolist() == expected
        assert batch["label"][:, 0].tolist() == [shade % 2 for shade in expected]
    assert shades(folder(tmp_path / "data" / f"{name}.parquet"), "x") == [30, 31]


@pytest.mark.parametrize("kind", ["parquet", "tar"])
def test_shards_are_no_classes(draw, tmp_path, kind):
    (root := tmp_path / "shards").mkdir()
    for i, name in enumerate(("train-000", "train-001", "test-000")):
        if kind == "tar":
            shutil.make_archive(root / name, "tar", draw("0.png", colour=i))
        else:
            pq.write_table(pa.table({"image": [png(i)]}), root / f"{name}.parquet")
    for path in (root, root / f"train-001.{kind}"):
        assert "label" not in folder(path).spec
    assert (shades(folder(root), "x"), folder(root).count("test"), folder(root).notes) == ([2, 0, 1], 1, [])


def test_parquet_pairs(tmp_path):
    pq.write_table(
        pa.table({"target": [png(5), png(6)], "source": [png(1), png(2)]}), tmp_path / "train-0.parquet"
    )
    assert (shades(paired(tmp_path), "a"), shades(paired(tmp_path), "b")) == ([1, 2], [5, 6])


@pytest.mark.parametrize("has_labels", [True, False])
def test_stylegans_storage_folders_are_no_classes(draw, labels, tmp_path, has_labels):
    files = [f"{i // 2:05d}/img{i:08d}.png" for i in range(6)]
    root = draw(*files)
    rows = [[name, i % 2] for i, name in enumerate(files)]
    (root / "dataset.json").write_text(json.dumps({"labels": rows if has_labels else None}))
    data = folder(shutil.make_archive(tmp_path / "set", "zip", root))
    assert labels(data) == {name: (str(k),) for name, k in rows} if has_labels else "label" not in data.spec


def test_numbered_class_folders_are_still_classes(draw):
    assert folder(draw("00000/00000_00001.png", "00001/00000_00001.png")).spec["label"].class_counts == (2,)


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar"])
def test_a_tar_archive_equals_its_folder(draw, tmp_path, kind):
    root = draw("cat/1.png", "cat/._1.png", "dog/2.png")
    (root / "tags.csv").write_text("1,small\n2,large")
    archive = tmp_path / shutil.make_archive(tmp_path / "pets", kind, root)
    assert folder(archive).fingerprint == folder(root).fingerprint
    assert (
        folder(archive, labels=archive / "tags.csv").fingerprint
        == folder(root, labels=root / "tags.csv").fingerprint
    )
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(UserError, match="Cannot read"):
        folder(archive)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("{side}_label/{i}.png", "{side}_img/{i}.png"),
        ("{side}/input/{i}.png", "{side}/target/{i}.png"),
        ("{side}_label/ulm_00{i}_gtFine_labelIds.png", "{side}_img/ulm_00{i}_leftImg8bit.png"),
    ],
)
def test_folders_of_the_same_names_are_partners(draw, a, b):
    for route, shade in ((a, 0), (b, 100)):
        for i, side in enumerate(("test", "train", "train")):
            root = draw(route.format(side=side, i=i), colour=shade + i, size=(8, 16))
    data = paired(root)
    assert (shades(data, "a"), shades(data, "b"), data.count("test")) == ([0, 1, 2], [100, 101, 102], 1)


def test_partners_whose_order_is_unknown_are_not_cut_in_two(draw):
    with pytest.raises(UserError, match=r"same names.*data\.a and data\.b"):
        paired(draw("day/1.png", "night/1.png", size=(8, 16)))


@pytest.mark.parametrize(
    ("a", "b"),
    [("000{i}x4", "000{i}"), ("t_0{i}_leftImg8bit", "t_0{i}_gtFine_color"), ("noisy_{i}0", "clean_{i}0")],
)
def test_partners_may_begin_and_end_differently(draw, a, b):
    for i in range(3):
        draw(f"one/{a.format(i=i)}.png", colour=i)
        root = draw(f"two/{b.format(i=i + 1)}.png", colour=101 + i)
    data = paired(a=root / "one", b=root / "two")
    assert (shades(data, "a"), shades(data, "b")) == ([1, 2], [101, 102])


def test_a_pattern_chooses_among_a_folders_kinds(draw):
    for i, town in enumerate(("train/ulm/ulm_01", "train/jena/jena_02", "val/bonn/bonn_01")):
        draw(f"left/{town}_leftImg8bit.png", colour=i)
        draw(f"fine/{town}_gtFine_color.png", colour=100 + i)
        root = draw(f"fine/{town}_gtFine_labelIds.png", colour=200)
    with pytest.raises(UserError, match="several kinds"):
        paired(a=root / "left", b=root / "fine")
    data = paired(a=root / "left", b=root / "fine/*_color.png")
    assert (shades(data, "a"), shades(data, "b"), data.count("val")) == ([1, 0, 2], [101, 100, 102], 1)


def test_tall_pairs_are_cut_once_their_shape_is_given(tmp_path):
    Image.fromarray(np.repeat(np.array([[10, 20]] * 16, np.uint8), 8, axis=1)).save(tmp_path / "0.png")
    data = paired(tmp_path, size=(16, 8))
    assert (shades(data, "a"), shades(data, "b"), data.spec["a"].shape) == ([10], [20], (1, 16, 8))


@pytest.mark.parametrize("source", [paired, unpaired])
def test_arrays_are_two_domains(tmp_path, source):
    a = np.arange(10, 14, dtype=np.uint8)[:, None, None] + np.zeros((8, 8), np.uint8)
    b = np.stack([a + 100] * 3, -1)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    np.savez(tmp_path / "two.npz", a, b)
    np.savez(tmp_path / "four.npz", trainB=b[:3], trainA=a[:3], testA=a[3:], testB=b[3:])
    for keys in ({"a": "a.npy", "b": "b.npy"}, {"path": "two.npz"}, {"path": "four.npz"}):
        data = source(**{key: tmp_path / name for key, name in keys.items()})
        assert (shades(data, "a"), shades(data, "b")) == ([10, 11, 12, 13], [110, 111, 112, 113])
    assert data.count("test") == 1
