"""Deep pictures, bands, pages and masks."""

from io import BytesIO

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from genexp.data import folder, paired
from genexp.data.io.files import File
from genexp.data.measurements import Measurement, read_stack, to_own_units
from genexp.data.validation import check
from genexp.errors import UserError

NOISE = np.random.default_rng(0).random((3, 6, 20, 24))


def own_values(data, name="x"):
    check(data)
    return to_own_units(data.table_of(name).arrays[name][:], data.spec[name])


def write(path, bands):
    array = bands[0] if len(bands) == 1 else bands.transpose(1, 2, 0).copy()
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".png":
        path.write_bytes(imagecodecs.png_encode(array))
    elif path.suffix == ".npy":
        np.save(path, array)
    else:
        tifffile.imwrite(path, array, photometric="minisblack", planarconfig="contig", compression="lzw")


@pytest.mark.parametrize(
    ("suffix", "dtype", "bands", "low", "high"),
    [
        (".png", "uint16", 1, 500, 4000),
        (".png", "uint16", 3, 0, 65535),
        (".tif", "int16", 1, -1000, 3000),
        (".tif", "uint8", 4, 0, 255),
        (".tif", "float32", 3, 0.02, 0.03),
        (".npy", "float32", 1, 250, 310),
    ],
)
def test_values_come_back_in_their_units_and_type(tmp_path, suffix, dtype, bands, low, high):
    # Each file has another range of its own.
    values = (low + NOISE[:, :bands] * (high - low) / np.array([1, 2, 9])[:, None, None, None]).astype(dtype)
    for i, picture in enumerate(values):
        write(tmp_path / "set" / f"{i}{suffix}", picture)
    back = own_values(folder(tmp_path / "set"))
    assert back.dtype == dtype
    np.testing.assert_allclose(back, values, rtol=1e-6)
    result = Measurement(back[0])
    for each in result.suffixes:
        (tmp_path / f"out{each}").write_bytes(result.encoded(each))
        np.testing.assert_array_equal(read_stack(tmp_path / f"out{each}"), back[:1], strict=True)


def test_an_array_keeps_its_precision_and_the_range_can_be_set(tmp_path):
    np.save(tmp_path / "a.npy", values := (NOISE[:, :1] * 4000 - 1000).astype(np.int16))
    np.testing.assert_array_equal(own_values(folder(tmp_path / "a.npy")), values)
    data = folder(tmp_path / "a.npy", range=(-160, 240))
    np.testing.assert_array_equal(own_values(data), values.clip(-160, 240))
    assert (data.tables[0].arrays["x"][:].min(), data.tables[0].arrays["x"][:].max()) == (-1, 1)


def test_a_missing_value_and_padding_are_the_lowest(tmp_path):
    write(tmp_path / "a.tif", np.array([[[np.nan, 5, 6, 7]] * 2], np.float32))
    assert own_values(folder(tmp_path))[0, 0, 0].tolist() == [5, 5, 6, 7]
    write(tmp_path / "a.tif", np.array([[[7, 5, 6, 7]] * 2], np.float32))
    assert own_values(folder(tmp_path, size=4, fit="pad"))[0, 0, :, 0].tolist() == [5, 7, 7, 5]


@pytest.mark.parametrize("layout", ["interleaved", "planar", "bare", "imagej"])
def test_bands_are_chosen_and_never_dropped(tmp_path, layout):
    values = (NOISE[0] * 255).astype(np.uint8)
    if layout == "interleaved":
        write(tmp_path / "a.tif", values)
    elif layout == "planar":
        tifffile.imwrite(tmp_path / "a.tif", values, photometric="minisblack", planarconfig="separate")
    elif layout == "bare":
        tifffile.imwrite(tmp_path / "a.tif", values.transpose(1, 2, 0))
    else:
        tifffile.imwrite(tmp_path / "a.tif", values, imagej=True, metadata={"axes": "CYX"})
    with pytest.raises(UserError, match=r"6 bands.*data\.bands"):
        folder(tmp_path)
    np.testing.assert_array_equal(own_values(folder(tmp_path, bands=[5, 0, 2]))[0], values[[5, 0, 2]])


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_pages_are_items_and_a_stack_stays_on_one_side(tmp_path, names, dtype):
    stacks = np.random.default_rng(0).integers(256, size=(10, 5, 20, 20)).astype(dtype)
    for i, stack in enumerate(stacks):
        with tifffile.TiffWriter(tmp_path / f"{i}.tif") as tiff:
            tiff.write(stack, photometric="minisblack")
            tiff.write(stack[0, ::4, ::4], subfiletype=1)  # a thumbnail
    read = own_values if dtype == "uint16" else lambda data: data.tables[0].arrays["x"]
    data = folder(tmp_path)
    np.testing.assert_array_equal(read(data), stacks.reshape(50, 1, 20, 20))
    assert (data.count("test"), len({name.partition("[")[0] for name in names(data, "test")})) == (5, 1)
    np.testing.assert_array_equal(read(folder(tmp_path, pages=[3]))[:, 0], stacks[:, 3])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_picture_is_turned_as_a_photo_would_be(tmp_path, orientation):
    from PIL import ImageOps

    exif, values = Image.Exif(), (NOISE[0, 0] * 255).astype(np.uint8)
    exif[0x112] = orientation
    Image.fromarray(values.astype(np.uint16)).save(tmp_path / "a.png", exif=exif)
    Image.fromarray(values).save(photo := BytesIO(), "PNG", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(photo))
    np.testing.assert_array_equal(read_stack(File("a.png", str(tmp_path / "a.png")))[0, 0], upright)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_a_mask_beside_photos_keeps_its_classes_and_one_channel(draw, dtype):
    y, x = np.mgrid[:128, :128]
    root = draw("A/0.png", size=(128, 128))
    write(
        root / "B/0.png",
        np.where(y < x / 3, 23, np.where(np.hypot(y - 64, x - 64) < 35, 26, 7))[None].astype(dtype),
    )

    def classes(name, **keys):
        data = paired(root, size=24, **keys)
        assert data.spec[name].shape == (1, 24, 24)
        return np.unique(
            own_values(data, name) if dtype == "uint16" else data.tables[0].arrays[name]
        ).tolist()

    assert classes("b") == classes("a", swap=True) == [7, 23, 26]
    assert len(classes("b", mask={"b": False})) > 3
    assert not paired(root, size=24).spec["a"].mask


def test_a_line_drawing_is_no_mask(tmp_path):
    lines = np.full((1, 128, 128), 255, np.uint8)
    lines[:, 3::16] = 0
    write(tmp_path / "0.png", lines)
    assert not folder(tmp_path, size=16).spec["x"].mask


def test_a_few_odd_files_are_named(draw):
    root = draw("0.png", "1.png", "2.png")
    write(root / "deep.tif", NOISE[0, :1].astype(np.float32))
    write(root / "bands.tif", (NOISE[0] * 255).astype(np.uint8))
    data = folder(root)
    assert "such as deep.tif" in data.notes[0]
    assert "bands" in data.skipped[0]["reason"]
