"""A torch Dataset as data."""

import random

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import TensorDataset

from genexp.data import from_torch
from genexp.data.measurements import to_own_units
from genexp.errors import UserError
from genexp.runs.build import build_data
from genexp.training.loader import DeviceLoader
from genexp.training.settings import LoaderSettings

PIXELS = np.random.default_rng(0).integers(256, size=(60, 3, 8, 8), dtype=np.uint8)
CLASSES = torch.arange(60) % 2


class Noisy:
    """Points that name their row, their class, and a draw from each global generator."""

    targets = CLASSES

    def __len__(self):
        return 60

    def __getitem__(self, row):
        return np.array([row, random.random(), np.random.rand(), torch.rand(()).item()]), row % 2


@pytest.mark.parametrize(
    "pictures",
    [
        [Image.fromarray(x.transpose(1, 2, 0)) for x in PIXELS],
        PIXELS.transpose(0, 2, 3, 1),
        torch.tensor(PIXELS) / 255,
        torch.tensor(PIXELS) / 127.5 - 1,
    ],
    ids=["PIL", "array", "ToTensor", "Normalize"],
)
def test_pictures_of_any_kind_are_decoded_once(pictures):
    data = from_torch(list(zip(pictures, CLASSES, strict=True)))
    assert (data.tables[0].stream, data.count("val")) == (None, 6)
    np.testing.assert_array_equal(data.tables[0].arrays["x"], PIXELS)
    assert data.tables[0].arrays["label"][:, 0].tolist() == CLASSES.tolist()


def test_a_target_may_be_torchvisions_with_its_class_names(draw):
    root = draw("cat/0.png", "dog/0.png", size=(200, 300))
    data = build_data({"data": {"_target_": "torchvision.datasets.ImageFolder", "root": str(root)}})
    assert (data.spec["x"].shape, data.spec["label"].vocabularies) == ((3, 64, 64), {"class": ("cat", "dog")})


def test_pairs_measurements_and_given_splits():
    depths = torch.tensor(PIXELS[:, 0]).float() * 1.7 + 900
    pairs = TensorDataset(torch.tensor(PIXELS), depths)
    data = from_torch(pairs, test=TensorDataset(*pairs[:3]))
    assert (data.spec.form, data.tables[0].splits["test"].tolist()) == ("paired", [60, 61, 62])
    np.testing.assert_allclose(
        to_own_units(data.tables[0].arrays["b"][:60], data.spec["b"])[:, 0], depths, 1e-6
    )


def test_a_random_dataset_is_drawn_anew_and_resumes_exactly():
    def steps(start):
        settings = LoaderSettings(batch_size=48, flip=False, jitter=1, on_device="auto")
        loader = DeviceLoader(from_torch(Noisy()), settings, 1, torch.device("cpu"), seed=0)
        batches = []
        for step in range(start, 3):
            state = torch.get_rng_state()
            loader.advance(step)
            assert torch.equal(state, torch.get_rng_state())
            (batch,) = loader.batches()
            assert torch.equal(batch["x"][:, 0].long() % 2, batch["label"][:, 0])
            batches.append(batch["x"].clone())
        return torch.stack(batches)

    whole = steps(0)
    assert whole[..., 0].unique().numel() == 48
    assert all(whole[..., generator].unique().numel() == 3 * 48 for generator in (1, 2, 3))
    assert torch.equal(steps(2), whole[2:])
    assert from_torch(Noisy()).fingerprint == from_torch(Noisy()).fingerprint
    assert from_torch(Noisy(), stream=False).tables[0].stream is None


def test_a_large_dataset_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr("genexp.data.sources.torch_dataset.MOST_DECODED_BYTES", 1000)
    table = from_torch(TensorDataset(torch.tensor(PIXELS), CLASSES)).tables[0]
    batch = table.read(np.array([5, 2]))
    assert table.stream and batch["label"].tolist() == [[1], [0]]
    np.testing.assert_array_equal(batch["x"], PIXELS[[5, 2]])


@pytest.mark.parametrize(
    ("dataset", "message"),
    [([], "__len__"), ([{"image": 1}], "must give x"), ([[np.zeros(2)], [np.zeros(3)]], "one shape")],
)
def test_what_cannot_be_read_is_refused(dataset, message):
    with pytest.raises(UserError, match=message):
        from_torch(dataset)


def test_workers_draw_what_the_main_process_would():
    requests = [(np.arange(4), seed) for seed in (100, 200, 300)]
    alone, helped = (from_torch(Noisy(), workers=n).tables[0].stream.batches(requests) for n in (0, 1))
    np.testing.assert_array_equal([x["x"] for x, _ in alone], [x["x"] for x, _ in helped])
