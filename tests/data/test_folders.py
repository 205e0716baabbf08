import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from genexp.data import folder
from genexp.errors import UserError

PETS = [f"{kind}/{i}.png" for kind in ("cat", "dog") for i in range(30)]


def test_every_format_is_read_in_any_letter_case(draw, names):
    files = ["a.JPG", "b.Png", "c.gif", "d.avif", "e.jfif", "f.WEBP", "g.bmp", "h.TIF", "照片 (1)/mum's.png"]
    root = draw(*files, "bare.png")
    (root / "bare.png").rename(root / "bare")
    assert names(folder(root)) == {*files, "bare"}


def test_junk_is_neither_data_nor_a_class(draw, names):
    root = draw(*PETS, ".ipynb_checkpoints/0.png", "__MACOSX/cat/0.png", "cat/._0.png", "run/samples/1.png")
    for name in ("Thumbs.db", "notes.txt", "run/config.yaml", "run/metrics.json"):
        (root / name).write_text("x")
    (root / "cat" / "loop").symlink_to(root)
    data = folder(root)
    assert names(data) == set(PETS)
    assert data.spec["label"].vocabularies == {"class": ("cat", "dog")}
    assert data.skipped == []


@pytest.mark.posix
def test_unreadable_files_are_listed_with_reasons(draw, names):
    root = draw("good.png")
    (root / "empty.png").touch()
    (root / "page.jpg").write_text("<html>")
    Image.new("RGB", (4, 4)).save(root / "raw.NEF", "TIFF")
    (root / "link.jpg").symlink_to("nowhere")
    for _cold_then_cached in range(2):
        data = folder(root)
        assert names(data) == {"good.png"}
        assert {entry["name"]: entry["reason"][:19] for entry in data.skipped} == {
            "empty.png": "it is empty",
            "page.jpg": "it is not a picture",
            "raw.NEF": "it is a camera's ra",
            "link.jpg": "it is a broken link",
        }


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (".hidden", "found nothing"),
        ("a.jpg", "a.jpg: it is not a picture"),
        ("a.zip", "that file itself"),
        ("a.7z", "Unpack"),
    ],
)
def test_nothing_usable_is_an_error(tmp_path, name, message):
    (tmp_path / name).write_text("x")
    with pytest.raises(UserError, match=message):
        folder(tmp_path)


@pytest.mark.parametrize("wrapper", [".", "pictures"])
def test_a_zip_equals_its_folder(draw, tmp_path, wrapper):
    root = draw(*PETS, "__MACOSX/._cat.png")
    archive = shutil.make_archive(tmp_path / "pets", "zip", root if wrapper == "." else tmp_path, wrapper)
    assert folder(archive).fingerprint == folder(root).fingerprint


def unflagged_zip(picture, name):
    """A zip whose one name is these bytes, with no word of their encoding."""
    path, stand_in = picture.with_suffix(".zip"), "?" * len(name)
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(picture, stand_in)
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name))
    return path


def test_a_zip_from_macos_keeps_its_names(draw, names):
    assert names(folder(unflagged_zip(draw("a.png") / "a.png", "猫/表.png".encode()))) == {"猫/表.png"}


@pytest.mark.parametrize("encoding", ["gbk", "cp932", "cp950"])
def test_zip_names_in_another_encoding_are_refused_with_a_cure(draw, names, tmp_path, encoding):
    path = unflagged_zip(draw("a.png") / "a.png", "表/功.png".encode(encoding))
    with pytest.raises(UserError, match=f"(?s)not UTF-8.*--metadata-encoding.*{encoding}"):
        folder(path)
    zipfile.main(["--metadata-encoding", encoding, "-e", str(path), str(tmp_path / "unpacked")])
    assert names(folder(tmp_path / "unpacked")) == {"表/功.png"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_file_added_to_a_zip_again_counts_once(draw, tmp_path):
    for shade in (1, 2):
        with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
            archive.write(draw("a.png", colour=shade) / "a.png", "a.png")
    assert folder(tmp_path / "a.zip").tables[0].arrays["x"][:, 0, 0, 0].tolist() == [2]


def test_an_oversized_or_cut_zip_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(2000))
    monkeypatch.setattr("genexp.data.io.files.LARGEST_ARCHIVE", 1000)
    with pytest.raises(UserError, match="the limit is"):
        folder(tmp_path / "a.zip")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:40])
    with pytest.raises(UserError, match="whole"):
        folder(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "route", ["{side}/{kind}", "{kind}/{side}", "{kind}_{side}", "all/seg_{side}/{kind}/deep"]
)
def test_existing_splits_are_honoured(draw, names, labels, route):
    def files(side, count):
        return [
            f"{route.format(side=side, kind=kind)}/{i}.png" for kind in ("cat", "dog") for i in range(count)
        ]

    data = folder(draw(*files("Train", 30), *files("test", 2)))
    assert names(data, "test") == set(files("test", 2))
    assert (data.count("train"), data.count("val")) == (54, 6)
    assert all(label in name for name, (label,) in labels(data).items())


def test_a_class_may_be_called_train(draw):
    data = folder(draw("car/0.png", "plane/0.png", "train/0.png"))
    assert data.spec["label"].vocabularies == {"class": ("car", "plane", "train")}


def test_class_folders_cost_no_file_unless_asked_for(draw, names):
    root = draw(*PETS, "stray.png")
    assert "label" not in folder(root).spec
    assert "stray.png" in names(folder(root))
    assert "label" in folder(root, class_folders=True).spec
    assert [entry["name"] for entry in folder(root, class_folders=True).skipped] == ["stray.png"]


def test_size_and_channels_follow_the_pictures(draw):
    root = draw("a.png", "b.png", colour=70, size=(12, 20))
    assert folder(root).spec["x"].shape == (1, 12, 20)
    assert folder(root, channels=4, size=6).spec["x"].shape == (4, 6, 6)
    draw("c.png", "d.png", "e.png", size=(300, 200))
    Image.new("L", (5, 5), 70).save(root / "a.png")
    data = folder(root)
    assert data.spec["x"].shape == (3, 64, 64)
    assert (data.tables[0].arrays["x"][:2] == 70).all()


PIXELS = np.random.default_rng(0).integers(256, size=(6, 3, 9, 9), dtype=np.uint8)


@pytest.mark.parametrize(
    ("stored", "channels"),
    [
        (PIXELS, 3),
        (PIXELS.transpose(0, 2, 3, 1), 3),
        (np.asfortranarray(PIXELS / 255), 3),
        (PIXELS / 127.5 - 1, 3),
        (PIXELS.astype(np.uint16) * 257, 3),
        (PIXELS[:, 0].astype(np.int64), 1),
        (PIXELS[:, 0].reshape(6, 81), 1),
    ],
)
def test_arrays_of_any_layout_and_range(tmp_path, stored, channels):
    np.save(tmp_path / "a.npy", stored)
    np.testing.assert_array_equal(folder(tmp_path / "a.npy").tables[0].arrays["x"], PIXELS[:, :channels])


def test_an_npz_brings_its_labels_and_test_split(tmp_path):
    np.savez_compressed(
        tmp_path / "a.npz", x_test=PIXELS[4:], y_test=[[10], [2]], x_train=PIXELS[:4], y_train=[2, 10, 2, 2]
    )
    data = folder(tmp_path / "a.npz")
    test = data.tables[0].read(data.tables[0].splits["test"])
    assert data.spec["label"].vocabularies == {"class": ("2", "10")}
    assert test["label"].tolist() == [[1], [0]]
    np.testing.assert_array_equal(test["x"], PIXELS[4:])


def test_one_hot_labels_are_not_taken_for_the_points(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.arange(16.0).reshape(8, 2), y=np.eye(8))
    data = folder(tmp_path / "a.npz")
    assert (data.spec["x"].shape, data.spec["label"].class_counts) == ((2,), (8,))


def test_short_rows_are_points(tmp_path):
    np.save(tmp_path / "a.npy", points := np.random.default_rng(0).normal(size=(9, 2)))
    data = folder(tmp_path / "a.npy")
    assert data.spec.form == "points"
    np.testing.assert_array_equal(data.tables[0].arrays["x"], points.astype(np.float32))


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (np.array([{}, {}]), "numbers"),
        (np.full((2, 4, 4), np.nan), "NaN"),
        (np.zeros((2, 5, 6, 7)), "data.bands"),
        (np.zeros(3), "shape"),
    ],
)
def test_unusable_arrays_are_refused(tmp_path, stored, message):
    np.save(tmp_path / "a.npy", stored)
    with pytest.raises(UserError, match=message):
        folder(tmp_path / "a.npy")
