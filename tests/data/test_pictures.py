import base64
import struct
import zlib
from io import BytesIO

import numpy as np
import png
import pytest
from PIL import Image, ImageCms

from genexp.data.io.files import Unreadable
from genexp.data.pictures import own_size, read_picture

RAMP = np.tile(np.linspace(0, 1, 16), (4, 1))
# 64x128, white above black, and stored on its side. The heic extra cannot write files.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA"
    "ADRpbG9jAAAAAERAAAIAAQAAAAABxQABAAAAAAAAACMAAgAAAAAB6AABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAA"
    "AAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAA"
    "kAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6"
    "kkprm4CGgwIAAAMAMgAAAwACEGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAACAAAAAQAAAABBw"
    "aXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEFgQIDBIUAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAE9t"
    "ZGF0AAAAHygBrxOA5shoU+ofumXflGGgco///ehy1itv/+qrREsAAAAGRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAAAAA="
)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        (1, np.copy),
        (2, np.fliplr),
        (3, lambda x: np.rot90(x, 2)),
        (6, np.rot90),
        (8, lambda x: np.rot90(x, -1)),
    ],
)
def test_rotated_photos_come_out_upright(tmp_path, suffix, orientation, store):
    upright = np.zeros((64, 32, 3), np.uint8)
    upright[:32, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = tmp_path / f"photo.{suffix}"
    Image.fromarray(store(upright)).save(file, exif=exif)
    assert own_size(file) == (64, 32)
    assert np.abs(read_picture(file).transpose(1, 2, 0) - upright.astype(int)).mean() < 3
    assert np.abs(read_picture(file, 1, (8, 4))[0] - upright[::8, ::8, 0].astype(int)).mean() < 10


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", (RAMP * 65535).astype(np.uint16)),
        ("a.pgm", (RAMP * 65535).astype(np.uint16)),
        ("a.tif", (RAMP * 65535).astype(">u2")),
        ("a.tif", (RAMP * 65535).astype(np.int32)),
        ("a.tif", RAMP.astype(np.float32)),
        ("a.tif", (RAMP * 255).astype(np.float32)),
        ("a.tif", (RAMP * 2 - 1).astype(np.float32)),
        ("a.tif", (RAMP * 7).astype(np.float32)),
    ],
)
def test_deep_pictures_keep_their_tones(tmp_path, name, values):
    Image.fromarray(values).save(tmp_path / name)
    assert np.abs(read_picture(tmp_path / name) - RAMP * 255).max() <= 1


def test_a_photo_with_a_mistyped_exif_tag_comes_out_upright(tmp_path):
    orientation, resolution_as_text = (0x112, 3, 1, b"\6"), (0x11A, 2, 3, b"72")
    tags = b"".join(struct.pack("<HHI4s", *tag) for tag in (orientation, resolution_as_text))
    Image.new("RGB", (4, 8)).save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0\2\0" + tags + bytes(4))
    assert read_picture(tmp_path / "a.jpg").shape == (3, 4, 8)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_deep_picture_is_turned_once(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RAMP * 65535).astype(np.uint16)).save(tmp_path / name, exif=exif)
    assert np.abs(read_picture(tmp_path / name) - RAMP * 255).max() <= 1


@pytest.mark.parametrize(
    ("bits", "photometric", "stored"),
    [(12, 1, b"\x00\x0f\xff"), (16, 0, b"\xff\xff\x00\x00")],
    ids=["12 bits", "white is zero"],
)
def test_a_tiff_says_what_is_black_and_white(tmp_path, bits, photometric, stored):
    tags = {256: 2, 257: 1, 258: bits, 262: photometric, 273: 8, 279: len(stored)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    start = struct.pack("<4sI4sH", b"II*", 12, stored, len(tags))
    (tmp_path / "a.tif").write_bytes(start + entries + bytes(4))
    assert read_picture(tmp_path / "a.tif", 1).ravel().tolist() == [0, 255]


def test_heic_comes_out_upright(tmp_path):
    pytest.importorskip("pi_heif")
    (tmp_path / "a.HEIC").write_bytes(HEIC)
    picture = read_picture(tmp_path / "a.HEIC", 1)[0]
    assert picture.shape == own_size(tmp_path / "a.HEIC") == (128, 64)
    assert picture[:60].min() > 245 > 10 > picture[68:].max()


def test_a_dark_deep_picture_is_not_stretched(tmp_path):
    Image.fromarray((RAMP / 4).astype(np.float32)).save(tmp_path / "a.tif")
    assert read_picture(tmp_path / "a.tif").max() == 64


@pytest.mark.parametrize(("depth", "planes"), [(1, 1), (2, 1), (4, 1), (8, 1), (16, 1), (8, 3), (16, 3)])
def test_a_transparent_colour_shows_the_background(tmp_path, depth, planes):
    top = 2**depth - 1
    key = max(1, top // 3)
    with (tmp_path / "a.png").open("wb") as file:
        writer = png.Writer(2, 1, greyscale=planes == 1, bitdepth=depth, transparent=(key,) * planes)
        writer.write(file, [[0] * planes + [key] * planes])
    assert read_picture(tmp_path / "a.png", background=(9, 8, 7))[:, 0].T.tolist() == [[0, 0, 0], [9, 8, 7]]


def test_hidden_colour_never_bleeds_into_a_smaller_picture(tmp_path):
    pixels = np.full((32, 32, 4), (255, 0, 0, 0), np.uint8)
    pixels[:, ::2] = (0, 0, 0, 255)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert np.abs(read_picture(tmp_path / "a.png", 3, 4)[..., 1:3] - 127.5).max() < 2
    red, _, _, alpha = read_picture(tmp_path / "a.png", 4, 4)[:, 2, 2]
    assert red == 0
    assert abs(alpha - 127.5) < 2


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("P", "a.gif"), ("YCbCr", "a.jpg")]
)
def test_other_colour_models_become_rgb(tmp_path, mode, name):
    Image.new("RGB", (16, 16), (204, 51, 0)).convert(mode).save(tmp_path / name)
    assert np.abs(read_picture(tmp_path / name, 3, 8)[:, 4, 4] - np.array([204, 51, 0])).max() <= 2


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    Image.new("RGB", (4, 4), (255, 0, 0)).save(tmp_path / "a.png", icc_profile=swapped)
    Image.new("RGB", (4, 4), (255, 0, 0)).save(tmp_path / "b.png", icc_profile=b"damaged")
    assert read_picture(tmp_path / "a.png")[:, 0, 0].tolist() == [0, 0, 255]
    assert read_picture(tmp_path / "b.png")[:, 0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(("fit", "side"), [("crop", 16), ("pad", 8)])
def test_a_square_stays_square(tmp_path, fit, side):
    pixels = np.zeros((400, 800), np.uint8)
    pixels[100:300, 300:500] = 255
    Image.fromarray(pixels).save(tmp_path / "a.jpg")
    bright = read_picture(tmp_path / "a.jpg", 1, 32, (0, 0, 0), fit)[0] > 127
    assert (bright.any(0).sum(), bright.any(1).sum()) == (side, side)


def test_a_truncated_jpeg_is_unreadable(tmp_path):
    stream = BytesIO()
    Image.effect_noise((256, 256), 50).save(stream, "JPEG")
    (tmp_path / "a.jpg").write_bytes(stream.getvalue()[:9000])
    with pytest.raises(Unreadable, match="truncated"):
        read_picture(tmp_path / "a.jpg", 3, 8)


def test_the_pixel_limit_is_above_a_phone_photo(tmp_path):
    def claiming(width, height):
        stream = BytesIO()
        Image.new("L", (1, 1)).save(stream, "PNG")
        small = stream.getvalue()
        header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
        (tmp_path / "a.png").write_bytes(
            small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
        )
        return tmp_path / "a.png"

    assert own_size(claiming(16320, 12240)) == (12240, 16320)
    with pytest.raises(Unreadable, match="500 megapixels"):
        read_picture(claiming(30000, 30000))
