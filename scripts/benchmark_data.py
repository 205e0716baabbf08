"""Times the reading of a user's files: large photos against ImageFolder, small files, and tables.

    python scripts/benchmark_data.py [--photos 160] [--files 7000 70000] [--side 64]

Every row runs in a fresh process, on all cores, with the files in the system's cache. Imports of torch
and torchvision are not timed. Memory is the growth of the main process's peak. After a change, that
counts the old cache's mapped pages, which the system can take back at any time.
"""

import argparse
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from joblib import cpu_count
from PIL import Image

SIZE = 64


def write_photos(folder: Path, count: int) -> float:
    """A real photo, enlarged to 12 megapixels and given a sensor's noise. Returns a file's size in MB."""
    from sklearn.datasets import load_sample_image

    scene = np.asarray(Image.fromarray(load_sample_image("china.jpg")).resize((4032, 3024)))
    noise = np.random.default_rng(0).standard_normal((3024, 4032, 1), np.float32) * 4
    photo = jpeg((scene + noise).clip(0, 255).astype(np.uint8))
    (folder / "photos").mkdir(parents=True)
    for i in range(count):
        (folder / "photos" / f"{i}.jpg").write_bytes(photo)
    return len(photo) / 1e6


def write_small(folder: Path, count: int, side: int) -> None:
    """Different crops of the same photo, in ten classes; beside them, labels and as many points."""
    from sklearn.datasets import load_sample_image

    scene = load_sample_image("china.jpg")
    for i in range(count):
        top, left = divmod(i % 200_000, scene.shape[1] - side)
        file = folder / f"class {i % 10}" / f"{i}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jpeg(scene[top : top + side, left : left + side]))
    rows = "".join(f"{i}.jpg,hair {i % 13},eyes {i % 11}\n" for i in range(count))
    folder.with_suffix(".csv").write_text(f"file,hair,eyes\n{rows}")
    np.save(folder.with_suffix(".npy"), points := np.random.default_rng(0).normal(size=(count, 10)))
    np.savetxt(folder.with_suffix(".tsv"), points, "%.6f", "\t")


def jpeg(pixels: np.ndarray) -> bytes:
    stream = BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=90)
    return stream.getvalue()


def with_genexp(path: Path | None, **keys: Any) -> Callable[[], object]:
    from genexp.console import console
    from genexp.data import digits, folder

    console.quiet = True
    return digits if path is None else lambda: folder(path, **keys)


def with_image_folder(path: Path) -> Callable[[], object]:
    from torch.utils.data import DataLoader
    from torchvision import datasets, transforms

    def one_epoch() -> object:
        steps = transforms.Compose(
            [transforms.Resize(SIZE), transforms.CenterCrop(SIZE), transforms.PILToTensor()]
        )
        pictures = datasets.ImageFolder(path, steps)
        return list(
            DataLoader(pictures, batch_size=4, num_workers=cpu_count(), multiprocessing_context="fork")
        )

    return one_epoch


def _measure(prepare: Callable[..., Callable[[], object]], path: Path | None) -> np.ndarray:
    def meters() -> np.ndarray:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        return np.array([time.perf_counter(), sum(os.times()[:4]), peak])

    job = prepare(path)
    before = meters()
    job()
    return meters() - before


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """Call in a fresh process. This one stays small, since a child inherits its peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def row(title: str, prepare: Callable[..., Callable[[], object]], path: Path | None) -> None:
    seconds, cpu, megabytes = apart(_measure, prepare, path)
    print(f"| {title:<52} | {seconds:7.2f} | {cpu:7.2f} | {megabytes:6.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photos", type=int, default=160)
    parser.add_argument("--files", type=int, nargs="*", default=[7000, 70_000])
    parser.add_argument("--side", type=int, default=SIZE, help="of the small files")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["GENEXP_CACHE"] = f"{scratch}/cache"
        print(f"| {f'{cpu_count()} cores':<52} | seconds |   CPU s |     MB |")
        print(f"|{'-' * 54}|--------:|--------:|-------:|")
        if args.photos:
            photos = Path(scratch, "large")
            title = f"{args.photos} photos of 12 MP, {apart(write_photos, photos, args.photos):.1f} MB"
            row(f"{title}: ImageFolder + Resize", with_image_folder, photos)
            row(f"{title}: genexp", partial(with_genexp, size=SIZE), photos)
            row("digits: first start", with_genexp, None)
            row("digits: later start", with_genexp, None)
        for count in args.files:
            apart(write_small, small := Path(scratch, str(count)), count, args.side)
            labelled = partial(with_genexp, labels=small.with_suffix(".csv"))
            for title, prepare, path in (
                ("small JPEGs", with_genexp, small),
                ("decoded JPEGs and their labels", labelled, small),
                ("points in a .npy", with_genexp, small.with_suffix(".npy")),
                ("points in text", with_genexp, small.with_suffix(".tsv")),
            ):
                row(f"{count:,} {title}: first start", prepare, path)
                row(f"{count:,} {title}: later start", prepare, path)
            (small / "class 0" / "0.jpg").touch()
            row(f"{count:,} small JPEGs: after one has changed", with_genexp, small)


if __name__ == "__main__":
    main()
