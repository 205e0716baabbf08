"""What a data set knows about its files reaches the commands that read and write files."""

import json

import numpy as np
import pytest
import tifffile
import torch
from PIL import Image

import genexp
from genexp.data.inputs import read_conditions

QUICK = ("trainer.max_steps=1", "evaluation.samples=8", "data.batch_size=4")
NOISE = np.random.default_rng(0).random((60, 16, 16))


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_samples_of_measurements_are_in_their_units(cli, tmp_path):
    np.save("scans.npy", (NOISE * 4000 - 1000).astype(np.int16))
    assert (
        cli(
            "train",
            "model=vae",
            "data=folder",
            "data.path=scans.npy",
            "data.range=[-200,600]",
            *QUICK,
            "out=run",
        ).code
        == 0
    )
    assert cli("sample", "run", "-n", "2", "--seed", "0").code == 0
    written = tifffile.imread("samples/00001.tif")
    assert written.dtype == np.int16
    np.testing.assert_allclose(written, 200 + 400 * genexp.load("run").sample(2, seed=0)[1, 0], atol=0.51)


def test_translations_are_read_and_written_on_each_domains_scale(cli, tmp_path):
    a, b = (NOISE[:4] * 9 + 280).astype(np.float32), (NOISE[4:8] * 3500 + 500).astype(np.uint16)
    np.savez("pairs.npz", a=a, b=b)
    model = "model=pix2pix", "model.noise_size=0"
    assert cli("train", *model, "data=paired", "data.path=pairs.npz", *QUICK, "out=run").code == 0
    np.save("1.npy", flat := (a[0] + 284) / 2)
    assert cli("translate", "run", "1.npy").code == 0
    x = torch.tensor((flat - a.min()) / np.ptp(a) * 2 - 1)[None, None]
    expected = b.min() + (genexp.load("run").translate(x)[0, 0].numpy() + 1) / 2 * np.ptp(b)
    written = np.load("translations/1.npy")
    assert written.dtype == np.uint16
    np.testing.assert_allclose(written, expected, atol=1)


def test_points_keep_their_column_names(cli, tmp_path):
    points = NOISE[:, 0, :2] * [50, 9000]
    np.savetxt("people.csv", points, delimiter=",", header="age,pay", comments="")
    np.savetxt("turned.csv", points[:, ::-1], delimiter=",", header="pay,age", comments="")
    assert (
        cli(
            "train",
            "model=gmm",
            "model.components=2",
            "data=folder",
            "data.path=people.csv",
            *QUICK,
            "out=run",
        ).code
        == 0
    )
    assert cli("sample", "run").code == 0
    assert (tmp_path / "samples/samples.csv").read_text().startswith("age,pay\n")
    straight, turned = (
        cli("score", "run", name).out.replace(name, "") for name in ("people.csv", "turned.csv")
    )
    assert straight == turned


def test_labels_can_be_given_to_evaluate(cli, tmp_path):
    (tmp_path / "faces").mkdir()
    for i, picture in enumerate(NOISE):
        Image.fromarray((picture[:8, :8] * 255).astype(np.uint8)).save(f"faces/{i}.png")
    (tmp_path / "tags.csv").write_text(
        "file,hat\n" + "".join(f"{i}.png,{i % 2 * 2 - 1}\n" for i in range(60))
    )
    keys = ("data=folder", "data.path=faces", *QUICK)
    assert cli("train", "model=vae", *keys, "out=plain").code == 0
    asked = ["evaluation.features=[classifier]", "evaluation.samples=8"]
    with pytest.raises(genexp.UserError, match="label"):
        genexp.evaluate("plain", asked)
    scores = genexp.evaluate("plain", [*asked, "data.labels=tags.csv"])
    assert any("classifier" in name for name in scores["metrics"]), json.dumps(scores)

    assert cli("train", "model=cgan", "data.labels=tags.csv", *keys, "out=told").code == 0
    assert cli("sample", "told", "-n", "2", "--condition", "tags.csv").code == 0
    assert sorted(path.name for path in (tmp_path / "samples").glob("0*")) == ["00000_-1.png", "00001_1.png"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,blue hair red eyes\n2,red hair", ["blue hair red eyes", "red hair"]),
        ("blue hair red eyes\nred hair", ["blue hair red eyes", "red hair"]),
        ("id;Hair;eyes\n1;blue;red\n2;light red;", ["hair=blue eyes=red", "hair=light red"]),
    ],
)
def test_conditions_are_lines_or_a_table(tmp_path, text, expected):
    (tmp_path / "a.csv").write_text(text)
    assert read_conditions(tmp_path / "a.csv", ["hair", "eyes"]) == expected
