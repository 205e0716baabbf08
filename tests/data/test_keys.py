"""Every key of every source changes the data, or is refused."""

from contextlib import suppress

import numpy as np
import pytest
import soundfile
import tifffile
from PIL import Image

from genexp.data.sources import standard
from genexp.data.splits import TRAIN
from genexp.errors import UserError
from genexp.runs.build import build_data
from genexp.runs.catalogue import built_in_configs
from genexp.unused import chosen_by_user

COUNT = 48
NO_SETTINGS = {"_target_", "path", "a", "b", "root"}  # they say where the data is
CHANGES = {
    "size": 6,
    "channels": 4,
    "fit": "pad",
    "background": "red",
    "colours": 2,
    "labels": "other.csv",
    "attributes": ["age"],
    "name_labels": ["_", "part"],
    "class_folders": False,
    "test_files": "*1_*",
    "held_out": 0.3,
    "encoding": "cp1251",
    "bins": 3,
    "columns": ["y"],
    "range": [10, 20],
    "mask": True,
    "bands": [0, 0, 0],
    "pages": [1],
    "kind": "points",
    "swap": True,
    "rate": 4000,
    "window": 100,
    "count": 300,
    "modes": 3,
    "side": 3,
    "radius": 3,
    "spacing": 3,
    "sigma": 0.3,
    "noise": 0.3,
}
# Each has what the keys act on, if its kind of data can: oblong pictures, transparency, classes.
OWN_DATA = {
    "folder": [
        {"path": "photos", "size": 8},
        {"path": "photos", "size": 8, "labels": "tags.csv", "class_folders": True},
        {"path": "stacks", "size": 8},
        {"path": "pictures.npy", "size": 8},
        {"path": "points.npy"},
        {"path": "points.csv"},
        {"path": "points.parquet"},
    ],
    "paired": [{"path": "photos", "size": 8}, {"a": "pictures.npy", "b": "negatives.npy", "size": 8}],
    "unpaired": [{"path": "photos", "size": 8}, {"a": "pictures.npy", "b": "pictures.npy", "size": 8}],
    "palette": [{"path": "photos", "size": 8, "colours": 3}, {"path": "sprites"}],
    "audio": [{"path": "sounds"}],
}
SOURCES = {name: config.get("data", config) for name, config in built_in_configs("data").items()}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    import pandas as pd

    root, random = tmp_path_factory.mktemp("keys"), np.random.default_rng(0)
    pictures = random.integers(256, size=(COUNT, 20, 50, 4), dtype=np.uint8)
    for i, picture in enumerate(pictures):
        for folder in ("photos", "stacks", "sounds"):
            (root / folder / str(i % 2)).mkdir(parents=True, exist_ok=True)
        name = f"{i % 2}/{i}_{i % 3}"
        Image.fromarray(picture).save(root / f"photos/{name}.png")
        soundfile.write(root / f"sounds/{name}.wav", picture.ravel() / 256, 8000)
        if i < 12:
            tifffile.imwrite(
                root / f"stacks/{name}.tif", picture.T[:2].astype("int16"), photometric="minisblack"
            )
    for name, words in (("tags", ["é", "a"]), ("other", ["a", "b", "c"])):
        rows = [f"{key},{words[i % len(words)]},{i / 3}" for i in range(COUNT) for key in (f"{i}_{i % 3}", i)]
        (root / f"{name}.csv").write_text("\n".join(["file,kind,age", *rows]), encoding="utf-8")
    np.save(root / "pictures.npy", pictures)
    np.save(root / "negatives.npy", 255 - pictures)
    np.save(root / "points.npy", points := random.normal(size=(COUNT, 3)))
    table = pd.DataFrame(points, columns=["x", "y", "age"]).assign(kind=["é", "a"] * (COUNT // 2))
    table.to_csv(root / "points.csv", index=False)
    table.to_parquet(root / "points.parquet")
    (root / "sprites").mkdir()
    np.savetxt(root / "sprites/colormap.txt", pictures[0, 0, :4, :3], "%d")
    np.savetxt(root / "sprites/pixel_color.txt", pictures[:, 0, :16, 0] % 4, "%d")
    return root


@pytest.fixture(autouse=True)
def small_downloads(monkeypatch):
    """The bundled and the downloaded sets, with a few pictures each."""
    pixels = np.random.default_rng(0).integers(256, size=(COUNT, 1, 8, 8), dtype=np.uint8)

    def items(*arguments):
        arrays = standard._arrays(pixels, np.arange(COUNT) % 2, np.full(COUNT, TRAIN), arguments[-1])
        return standard._items(standard.MNIST, arrays)

    for name in ("standard._downloaded", "standard.digit_items", "digit_tasks.digit_items"):
        monkeypatch.setattr(f"genexp.data.sources.{name}", items)


@pytest.mark.parametrize(
    ("source", "given"), [(name, given) for name in SOURCES for given in OWN_DATA.get(name, [{}])], ids=str
)
def test_a_changed_key_changes_the_data_or_is_refused(files, monkeypatch, source, given):
    monkeypatch.chdir(files)
    keys = SOURCES[source] | given
    keys.pop("defaults", None)
    keys |= {key: value for key, value in (("kind", "auto"), ("count", 200)) if key in keys}
    before = build_data({"data": keys})
    ignored = []
    for key in sorted(keys.keys() - NO_SETTINGS):
        if (key, before.spec.form) != ("kind", "points"):
            with suppress(UserError):
                if build_data({"data": keys | {key: CHANGES[key]}}).fingerprint == before.fingerprint:
                    ignored.append(key)
    assert ignored == []


@pytest.mark.parametrize("source", ["ring", "tones"])
@pytest.mark.parametrize("change", [{"flip": True}, {"jitter": 1.5}])
def test_only_pictures_are_flipped_or_jittered(source, change):
    config = {"data": SOURCES[source] | {"count": 50} | change}
    with pytest.raises(UserError, match=f"data.{next(iter(change))} has no effect"):
        build_data(config)
    with chosen_by_user([]):  # as for a stored run
        assert build_data(config).count("train")
