import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import genexp
from genexp.data import DataSpec, Field
from genexp.data.batches import to_bytes
from genexp.errors import UserError
from genexp.evaluation.media import to_images
from genexp.inference.codes import read_codes
from genexp.inference.encode import Encoder
from genexp.models import Decodes
from tests.support import QUICK, visible

TINY = ("data.size=12", "trainer.max_steps=2", "trainer.limit_val_batches=0")


class Linear(Decodes):
    code_size = 8

    def __init__(self):
        super().__init__(DataSpec("points", {"x": Field("points", (20,))}))
        self.layer = nn.Linear(8, 20, bias=False)

    def decode(self, z, labels=None):
        return self.layer(z)


def test_projection_finds_the_least_squares_code():
    torch.manual_seed(0)
    model = Linear().requires_grad_(False)
    x = model.decode(torch.randn(5, 8) / 2) + torch.randn(5, 20) / 10
    codes, _ = Encoder(model)(x)
    torch.testing.assert_close(
        codes, torch.linalg.lstsq(model.layer.weight, x.T).solution.T, atol=0.02, rtol=0
    )


@pytest.mark.parametrize(("name", "flags"), [("vae", ()), ("cgan", ("--steps", 3))])
def test_the_codes_decode_to_the_reconstructions(cli, train, tmp_path, name, flags):
    run = train(f"model={name}", *TINY)
    (tmp_path / "in" / "deep").mkdir(parents=True)
    names = ["=a.png", "deep/b, c.png"]
    for file, picture in zip(names, to_images(genexp.load(run).sample(2, seed=0)), strict=True):
        picture.save(tmp_path / "in" / file)
    for _ in range(2):
        assert cli("encode", run, tmp_path / "in", *flags, "--out", tmp_path / "out").code == 0
    table, *again = visible(tmp_path / "out")
    assert again == [tmp_path / "out" / "reconstructions" / file for file in names]
    assert table.read_text().splitlines()[1].startswith("'=a.png,")
    assert cli("sample", run, "--codes", table, "--out", tmp_path / "decoded").code == 0
    for decoded, expected in zip(visible(tmp_path / "decoded"), again, strict=True):
        np.testing.assert_array_equal(Image.open(decoded), Image.open(expected))
    assert "no effect" in cli("sample", run, "--codes", table, "sampler.blocks=whole").err


def test_a_gan_walks_between_two_pictures(cli, train, tmp_path):
    run = train("model=gan", "network=mlp", *TINY)
    ends = genexp.load(run).sample(2, seed=0)
    for name, picture in zip("ab", to_images(ends), strict=True):
        picture.save(tmp_path / f"{name}.png")
    cli("explore", run, "--between", tmp_path / "a.png", tmp_path / "b.png", "--out", tmp_path / "out")
    row = np.array(Image.open(tmp_path / "out" / "interpolation.png"), int)[2:-2, 2:-2]
    first, last = to_bytes(ends)[:, 0].int().numpy()
    assert abs(row[:, :12] - first).mean() + abs(row[:, -12:] - last).mean() < abs(first - last).mean() / 2


def test_points_are_encoded_from_a_table(cli, train, tmp_path):
    (tmp_path / "points.csv").write_text("0,1\n1,0\n2,2\n")
    cli("encode", train(*QUICK, *TINY[1:]), tmp_path / "points.csv", "--steps", 2, "--out", tmp_path / "out")
    assert np.loadtxt(tmp_path / "out" / "reconstructions" / "points.csv", delimiter=",").shape == (3, 2)


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1\n2,3\n",
        "0.5 -1\n2   3",
        "\ufefffile;z0;z1\r\na.png;0,5;-1\r\nb.png;2;3\r\n;;\r\n",
        'z1,note,z0\n-1,"one, two",0.5\n3,,2\n',
    ],
)
def test_codes_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "codes.csv").write_bytes(text.encode())
    assert read_codes(tmp_path / "codes.csv", 2)[0].tolist() == [[0.5, -1], [2, 3]]


@pytest.mark.parametrize("text", ["1,2,3\n", "1,2\n3\n", "a,b\n1,2\n", "z0,z1\n", "1,nan\n", "\n"])
def test_what_is_not_a_table_of_codes_is_refused(tmp_path, text):
    (tmp_path / "codes.csv").write_text(text)
    with pytest.raises(UserError, match=r"codes\.csv"):
        read_codes(tmp_path / "codes.csv", 2)
