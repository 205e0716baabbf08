import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from genexp.data import folder
from genexp.data.cache import cached
from genexp.data.io import decoding
from genexp.errors import UserError

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that get decoded."""
    seen, read_unit = [], decoding._read

    def spy(read, unit):
        seen.append(unit[0].name)
        return read_unit(read, unit)

    monkeypatch.setattr(decoding, "_read", spy)
    return seen


@pytest.mark.posix
def test_only_new_and_changed_files_are_decoded_again(draw, decoded, own_cache):
    for shade in range(1, 5):
        root = draw(f"{shade}.bmp", colour=shade)
    first = folder(root)
    assert folder(root).fingerprint == first.fingerprint
    assert len(decoded) == 4

    before = (root / "3.bmp").stat()
    draw("0.bmp", "3.bmp", colour=9)
    os.utime(root / "3.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))  # same size, same date
    (root / "1.bmp").unlink()
    second = folder(root)
    assert sorted(decoded[4:]) == ["0.bmp", "3.bmp"]
    assert second.tables[0].arrays["x"][:, 0, 0, 0].tolist() == [9, 2, 9, 4]
    assert second.fingerprint != first.fingerprint
    assert first.tables[0].arrays["x"][:, 0, 0, 0].tolist() == [1, 2, 3, 4]  # a running job is not disturbed
    assert len(list(own_cache.rglob("rows.npy"))) == 1


def test_data_that_changes_and_changes_back_is_read_while_the_first_is_still_mapped(draw):
    root = draw("a.png", colour=1)
    first = folder(root)
    second = folder(draw("b.png", colour=2))
    (root / "b.png").unlink()
    shades = [data.tables[0].arrays["x"][:, 0, 0, 0].tolist() for data in (first, second, folder(root))]
    assert shades == [[1], [1, 2], [1]]


@pytest.mark.posix
def test_an_edit_leaves_no_stale_copy_in_reduced_colours(draw, own_cache):
    first, second = (folder(draw("a.png", colour=shade), colours=2) for shade in (1, 2))
    assert [data.tables[0].arrays["x"].max() for data in (first, second)] == [1, 2]
    assert len(list(own_cache.rglob("pixels.npy"))) == 1


def test_two_jobs_decode_once(draw, decoded):
    root = draw(*(f"{i}.png" for i in range(40)))
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(folder, [root, root])
    assert one.fingerprint == other.fingerprint
    assert len(decoded) == 40


def test_processes_decode_as_threads_do(draw, monkeypatch, tmp_path):
    root = draw(*(f"{i}.png" for i in range(20)))
    in_threads = folder(root).fingerprint
    monkeypatch.setenv("GENEXP_CACHE", str(tmp_path / "other"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    monkeypatch.setattr(decoding, "FILES_FOR_PROCESSES", 0)
    assert folder(root).fingerprint == in_threads


def test_a_kill_while_building_leaves_nothing_that_is_used(own_cache):
    dying = (
        "import os, numpy; from genexp.data.cache import cached_files, save;"
        "cached_files('x', 0, None, lambda folder, _: (save(folder, {'a': numpy.zeros(2)}), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9
    assert cached("x", 0, lambda: {"a": np.ones(3)})["a"].tolist() == [1, 1, 1]
    assert len(list(own_cache.rglob("*.npy"))) == 1


@pytest.mark.parametrize(
    "damage", [os.unlink, lambda file: os.truncate(file, 200), lambda file: os.truncate(file, 0)]
)
def test_a_damaged_cache_is_rebuilt(draw, own_cache, damage):
    root = draw("a.png", "b.png")
    pixels = folder(root).tables[0].arrays["x"].copy()
    damage(next(own_cache.rglob("rows.npy")))
    np.testing.assert_array_equal(folder(root).tables[0].arrays["x"], pixels)


def test_an_unwritable_cache_names_the_cure(draw, monkeypatch):
    root = draw("a.png")
    monkeypatch.setenv("GENEXP_CACHE", str(root / "a.png"))
    with pytest.raises(UserError, match="GENEXP_CACHE"):
        folder(root)


def test_a_decoding_worker_does_not_import_torch():
    check = "import sys, genexp.data.io.picture_rows; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
