import bz2
import hashlib
import struct
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from genexp.data import (
    colour_digits,
    digit_domains,
    digit_pairs,
    digits,
    grid,
    mnist,
    mnist_usps,
    ring,
    tones,
    usps,
)
from genexp.errors import UserError

USPS_FILE = bz2.compress(
    "".join(f"{i + 1} {' '.join(f'{k + 1}:{i / 5 - 1}' for k in range(256))}\n" for i in range(10)).encode()
)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A local folder that stands in for the sites that torchvision downloads from."""
    from torchvision import datasets

    site = tmp_path / "site"
    site.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address, checksum = f"http://127.0.0.1:{server.server_port}/", hashlib.md5(USPS_FILE).hexdigest()
    files = {
        side: [address + name, name, checksum]
        for side, name in (("train", "usps.bz2"), ("test", "usps.t.bz2"))
    }
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets.USPS, "split_list", files)
    monkeypatch.setattr(datasets.MNIST, "mirrors", [address])
    yield site
    server.shutdown()
    server.server_close()


def test_a_failed_download_says_what_to_put_where(served, tmp_path):
    with pytest.raises(UserError, match="Could not download MNIST") as error:
        mnist(tmp_path)
    assert str(tmp_path / "MNIST/raw/t10k-labels-idx1-ubyte") in str(error.value)


def test_missing_files_are_fetched_and_present_ones_used(served, tmp_path, monkeypatch):
    for name in ("usps.bz2", "usps.t.bz2"):
        (served / name).write_bytes(USPS_FILE)
    (raw := tmp_path / "MNIST/raw").mkdir(parents=True)
    for part, n in (("train", 10), ("t10k", 3)):
        (raw / f"{part}-images-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, n, 28, 28) + bytes(n * 784))
        (raw / f"{part}-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, n) + bytes(range(n)))
    monkeypatch.setenv("GENEXP_DATA", str(tmp_path))
    assert usps().spec["x"].shape == (1, 16, 16)
    data = mnist_usps(size=20)
    assert data.spec["a"].shape == data.spec["b"].shape == (1, 20, 20)
    assert [table.splits["test"].tolist() for table in data.tables] == [[10, 11, 12], list(range(10, 20))]
    assert data.tables[1].arrays["label_b"][:10, 0].tolist() == list(range(10))


@pytest.mark.parametrize("left", [["usps.bz2"], ["usps.bz2", "usps.t.bz2"]])
def test_a_broken_download_mends_itself(served, tmp_path, left):
    (root := tmp_path / "root").mkdir()
    for name in left:
        (root / name).write_bytes(USPS_FILE[:50])
    with pytest.raises(UserError, match=f"(?s)USPS.*{root}"):
        usps(root)
    assert sorted(file.name for file in root.iterdir()) == left
    for name in ("usps.bz2", "usps.t.bz2"):
        (served / name).write_bytes(USPS_FILE)
    assert usps(root).count("test") == 10
    assert [file.read_bytes() for file in root.iterdir()] == [USPS_FILE] * 2


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (ring, {"count": 10**12}),
        (ring, {"modes": 10**12}),
        (grid, {"side": 10**6}),
        (tones, {"count": 10**9}),
        (tones, {"window": 10**12}),
        (digits, {"size": 8192}),
    ],
)
def test_absurd_sizes_are_refused(source, options):
    with pytest.raises(UserError, match=r"would need|too few points"):
        source(**options)


def test_digits_are_balanced_in_every_split():
    table = digits().tables[0]
    for split, each in (("train", 400), ("val", 50), ("test", 50)):
        assert np.bincount(table.read(table.splits[split])["label"][:, 0]).tolist() == [each] * 10
    ink = [table.arrays["x"][table.arrays["label"][:, 0] == digit].mean() for digit in range(10)]
    assert np.argmin(ink) == 1


def test_the_second_domain_is_the_negative_of_other_digits():
    a, b = digit_domains().tables
    originals = {picture.tobytes() for picture in digits().tables[0].arrays["x"]}
    assert {picture.tobytes() for picture in 255 - b.arrays["b"]} == originals - {
        x.tobytes() for x in a.arrays["a"]
    }


def test_an_outline_surrounds_its_own_digit():
    pairs = digit_pairs().tables[0].read(np.arange(0, 5000, 50))
    outline, ink = pairs["a"][:, 0] > 0, pairs["b"].max(1)
    assert ink[outline].max() <= 127
    assert ink[outline].mean() > 20


def test_colour_digits_use_only_their_palette():
    data = colour_digits()
    pixels = np.moveaxis(data.tables[0].arrays["x"][::7], 1, -1).reshape(-1, 3)
    assert set(map(tuple, pixels.tolist())) == set(data.spec["x"].palette)


@pytest.mark.parametrize(
    ("source", "modes", "farthest", "sigma"), [(ring, 8, 1, 0.01), (grid, 25, 32**0.5, 0.05)]
)
def test_points_lie_around_their_modes(source, modes, farthest, sigma):
    data = source()
    centres, batch = np.array(data.spec["x"].modes), data.tables[0].read(data.tables[0].splits["test"])
    assert len(centres) == modes
    assert np.linalg.norm(centres, axis=1).max() == pytest.approx(farthest)
    assert np.square(batch["x"] - centres[batch["label"][:, 0]]).mean() ** 0.5 == pytest.approx(
        sigma, rel=0.02
    )
