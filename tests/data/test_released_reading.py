"""Runs of format 1 read their files as that release did. The fingerprints here are the ones that it gave."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from genexp import data
from genexp.data.released import reading_as

CASES = {
    "shifted header": ("folder", {"path": "A", "labels": "r.txt"}),
    "continuous labels": ("folder", {"path": "A", "labels": "age.csv"}),
    "metadata": ("folder", {"path": "A"}),
    "pages on scales of their own": ("folder", {"path": "stacks"}),
    "rows of floats": ("folder", {"path": "rows.npy"}),
    "swapped pairs": ("paired", {"a": "A", "b": "B", "swap": True}),
    "grey beside colour": ("unpaired", {"a": "A", "b": "B"}),
}
FINGERPRINTS = {
    "shifted header": "6d8d4de8d33a31e1a799d552",
    "continuous labels": "92810169afaee54b4aa9ffb0",
    "metadata": "59c0d9eb78d65676cf58cfc0",
    "pages on scales of their own": "5d3f5fc42e333501988224a7",
    "rows of floats": "371d2f8f431acec5d975a204",
    "swapped pairs": "23e590e6a9af900c5484099d",
    "grey beside colour": "1baa4bf16bd60588e846aa75",
}


def write_files(root):
    random = np.random.RandomState(0)
    for name in ("A", "B", "stacks"):
        (root / name).mkdir()
    for i in range(60):
        Image.fromarray(random.randint(256, size=(8, 8, 3)).astype("uint8")).save(root / f"A/{i}.png")
        Image.fromarray(random.randint(4000, size=(8, 8)).astype("uint16")).save(root / f"B/{i}.png")
    for i in range(3):
        stack = random.randint(-1000, 1000 * i, size=(5, 8, 8)).astype("float32")
        tifffile.imwrite(root / f"stacks/{i}.tif", stack, photometric="minisblack")
    np.save(root / "rows.npy", random.randint(-9, 9, size=(60, 100)) / 2)
    (root / "r.txt").write_text("hair eyes\n" + "".join(f"{i}.png h{i % 2} e{i % 3}\n" for i in range(60)))
    (root / "age.csv").write_text("file,age\n" + "".join(f"{i}.png,{i / 4}\n" for i in range(60)))
    records = (json.dumps({"file_name": f"{i}.png", "kind": i % 2}) for i in range(60))
    (root / "A/metadata.jsonl").write_text("\n".join(records))


def fingerprint(root, case):
    source, keys = CASES[case]
    paths = {key: root / value for key, value in keys.items() if isinstance(value, str)}
    return getattr(data, source)(**keys | paths).fingerprint


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("released"))
    return folder


@pytest.mark.parametrize("case", CASES)
def test_the_fingerprint_is_the_released_one(root, case):
    with reading_as(1):
        assert fingerprint(root, case) == FINGERPRINTS[case]
    assert fingerprint(root, case) != FINGERPRINTS[case]
