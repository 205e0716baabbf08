import shutil

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image, ImageSequence

import genexp
from genexp.data.batches import to_bytes, to_model_range
from genexp.inference.inputs import read_item
from tests.support import visible

QUICK = ("trainer.max_steps=2", "trainer.limit_val_batches=0", "model.generator.width=4")


@pytest.fixture(scope="module")
def checkpoint(train, tmp_path_factory):
    run = train("model=pix2pix", "preset=none", "model.noise_size=0", *QUICK)
    alone = shutil.copy(run / "checkpoints" / "last.ckpt", tmp_path_factory.mktemp("alone"))
    shutil.rmtree(run)
    return alone


def write(path, height=20, width=30, **options):
    pixels = np.random.default_rng(height).integers(256, size=(height, width, 3), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return pixels


def sizes(folder):
    found = {}
    for path in visible(folder):
        with Image.open(path) as image:
            found[path.relative_to(folder).as_posix()] = image.height, image.width
    return found


def test_each_file_gets_the_models_own_answer_for_it_alone(cli, checkpoint, tmp_path):
    pixels = write(tmp_path / "in" / "照片 [1].png", 101, 150)
    Image.fromarray(~pixels).save(tmp_path / "in" / "照片 [2].png")
    assert cli("translate", checkpoint, tmp_path / "in", "--out", tmp_path / "out").code == 0
    for number, picture in enumerate((pixels, ~pixels), 1):
        x = to_model_range(torch.tensor(picture).permute(2, 0, 1)[None])
        expected = to_bytes(genexp.load(checkpoint).translate(x))[0].permute(1, 2, 0)
        with Image.open(tmp_path / "out" / f"照片 [{number}].png") as image:
            np.testing.assert_allclose(np.asarray(image, int), expected, atol=1)


def test_a_folder_keeps_its_names_and_sizes_upright_and_a_damaged_file_is_named(cli, checkpoint, tmp_path):
    shapes = {"a.jpg": (101, 150), "a.png": (9, 7), "deep/er/a.webp": (1, 1), "b.gif": (33, 20)}
    shapes |= {"c.TIF": (9, 7), "d.bmp": (9, 7)}
    for name, shape in shapes.items():
        write(tmp_path / "in" / name, *shape)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    write(tmp_path / "in" / "turned.jpg", 20, 30, exif=exif)
    (tmp_path / "in" / "broken.png").write_bytes(b"no picture")
    result = cli("translate", checkpoint, tmp_path / "in", "--out", tmp_path / "out")
    shapes["b.gif.png"] = shapes.pop("b.gif")
    assert sizes(tmp_path / "out") == shapes | {"turned.jpg": (30, 20)}
    assert result.code == 0 and "broken.png" in result.err and "7 of 8" in result.err


def test_the_input_is_never_overwritten(cli, checkpoint, tmp_path):
    write(tmp_path / "a.png")
    before = (tmp_path / "a.png").read_bytes()
    cli("translate", checkpoint, tmp_path, "--out", tmp_path)
    assert (tmp_path / "a.png").read_bytes() == before
    assert len(sizes(tmp_path)) == 2


def test_earlier_translations_are_not_translated_again(cli, checkpoint, tmp_path):
    write(tmp_path / "a.png")
    for _ in range(2):
        cli("translate", checkpoint, tmp_path, "--out", tmp_path / "out")
    assert set(sizes(tmp_path / "out")) == {"a.png"}
    write(tmp_path / "a.png", 21)
    write(tmp_path / "b.png")
    assert "2 of 2" in cli("translate", checkpoint, tmp_path, "--out", tmp_path / "out").err
    assert set(sizes(tmp_path / "out")) == {"a.png", "a_2.png", "b.png"}


def test_a_colour_photo_goes_through_a_grey_model_with_a_vector_code(cli, train, tmp_path):
    run = train("model=shared_latent", "model.code_size=8", *QUICK)
    write(tmp_path / "a.jpg", 101, 150)
    cli("translate", run, tmp_path / "a.jpg", "--to", "a", "--out", tmp_path / "out")
    assert sizes(tmp_path / "out") == {"a.jpg": (101, 150)}


def test_mistakes_get_a_plain_message(cli, checkpoint, train, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"no picture")
    vae = train("model=vae", *QUICK[:2])
    for arguments, message in [
        ((checkpoint, tmp_path, "--to", "a"), "Use --to b"),
        ((checkpoint, tmp_path / "missing"), "does not exist"),
        ((checkpoint, tmp_path), "could be read"),
        ((checkpoint, tmp_path, "-n", "2"), "-n has no effect"),
        ((vae, tmp_path), "cannot translate"),
    ]:
        result = cli("translate", *arguments, "--out", tmp_path / "out")
        assert result.code and message in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_the_dates_are_kept_and_the_other_tags_are_not(cli, checkpoint, tmp_path, name):
    exif, tag, date = Image.Exif(), ExifTags.Base, "2020:01:02 03:04:05"
    exif.update({tag.DateTime: date, tag.Make: "camera", ExifTags.IFD.Exif: {tag.DateTimeOriginal: date}})
    write(tmp_path / name, exif=exif.tobytes())
    cli("translate", checkpoint, tmp_path / name, "--out", tmp_path / "out")
    with Image.open(tmp_path / "out" / name) as image:
        kept = image.getexif()
        assert kept[tag.DateTime] == kept.get_ifd(ExifTags.IFD.Exif)[tag.DateTimeOriginal] == date
        assert tag.Make not in kept


def test_a_picture_is_reduced_to_the_palette_of_training(cli, train, tmp_path):
    for number in range(4):
        for domain in "ab":
            write(tmp_path / domain / f"{number}.png", 16 + number, 16)
    data = (
        "data=paired",
        f"data.a={tmp_path / 'a'}",
        f"data.b={tmp_path / 'b'}",
        "data.size=16",
        "data.colours=4",
    )
    run, file = (
        train("model=pix2pix", *data, "data.batch_size=2", "model.noise_size=0", *QUICK),
        tmp_path / "a" / "0.png",
    )
    cli("translate", run, file, "--out", tmp_path / "out")
    model = genexp.load(run)
    expected = to_bytes(model.translate(read_item(file, model.spec["a"])[None]))[0].permute(1, 2, 0)
    np.testing.assert_array_equal(Image.open(tmp_path / "out" / "0.png"), expected)


def test_each_file_gets_several_answers_whatever_lies_beside_it(cli, train, tmp_path):
    run = train("model=pix2pix", *QUICK)
    for name in ("in/a.png", "in/b.png", "alone/b.png"):
        write(tmp_path / name)
    cli("translate", run, tmp_path / "in", "-n", "2", "--out", tmp_path / "both")
    cli("translate", run, tmp_path / "alone", "--out", tmp_path / "one")
    assert set(sizes(tmp_path / "both")) == {"a.png", "a_2.png", "b.png", "b_2.png"}
    first, second, alone = (
        np.asarray(Image.open(tmp_path / name), int) for name in ("both/b.png", "both/b_2.png", "one/b.png")
    )
    assert np.abs(first - alone).max() <= 1 < np.abs(first - second).max()


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp"])
def test_an_animation_returns_with_its_frames_and_timing(cli, checkpoint, tmp_path, suffix):
    stills = [Image.fromarray(write(tmp_path / "x.png", 20 + n)[:20] // 128 * 255) for n in range(3)]
    timing = {"save_all": True, "duration": [40, 100, 250], "loop": 2, "lossless": True}
    (tmp_path / "in").mkdir()
    stills[0].save(tmp_path / "in" / f"a{suffix}", append_images=stills[1:], **timing)
    stills[2].save(tmp_path / "in" / "last.png")
    cli("translate", checkpoint, tmp_path / "in", "--scale", "1", "--out", tmp_path / "out")
    with Image.open(tmp_path / "out" / f"a{suffix}") as image:
        assert image.info["loop"] == 2
        frames = [(frame.convert("RGB"), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    assert [duration for _, duration in frames] == timing["duration"]
    still = np.asarray(Image.open(tmp_path / "out" / "last.png"), int)
    errors = [np.abs(np.asarray(frame) - still).mean() for frame, _ in frames]
    assert errors[2] < min(errors[:2]) / 3
