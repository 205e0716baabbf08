import numpy as np
import torch

from genexp.data.dataset import Dataset, Table
from genexp.data.spec import DataSpec, Field
from genexp.models.data_init import some_items
from genexp.models.translation.alignment import Framing, Warp


def blobs(zoom, slant, shift):
    """The same smooth spots on white, seen through an affine map."""
    down, across = np.mgrid[-1:1:48j, -1:1:48j]
    down, across = (down - shift) / zoom, (across - slant * down) / zoom
    centres = np.random.default_rng(0).uniform(-0.4, 0.4, (2, 100, 1, 1, 1))
    spots = np.exp(-((down - centres[0]) ** 2 + (across - centres[1]) ** 2) / 0.05)
    return (255 * (1 - spots)).round().astype(np.uint8)


def test_a_known_zoom_slant_and_shift_are_found_and_undone():
    arrays = {"a": blobs(0.6, 0.3, 0.1), "b": blobs(1, 0, 0)}
    spec = DataSpec("unpaired", dict.fromkeys("ab", Field("picture", (1, 48, 48))))
    data = Dataset(spec, [Table({name: x}, {"train": np.arange(100)}) for name, x in arrays.items()], "")
    a, b = (some_items(data, domain) for domain in "ab")
    framing = Framing(1)
    framing.measure(data)
    assert (a - b).abs().max() > 1
    torch.testing.assert_close(framing(a), b, atol=0.15, rtol=0)
    torch.testing.assert_close(framing.undo(b), a, atol=0.15, rtol=0)


def test_a_warp_is_undone_by_its_inverse_and_learns_a_zoom():
    a, b = (torch.tensor(blobs(zoom, 0, 0)[:16] / 127.5 - 1).float() for zoom in (0.7, 1))
    warp = Warp(1)
    optimiser = torch.optim.Adam(warp.parameters(), 2e-3)
    for _ in range(100):
        (warp(a) - b).square().mean().backward()
        optimiser.step()
        optimiser.zero_grad()
    torch.testing.assert_close(warp(a), b, atol=0.15, rtol=0)
    warp.change.data += torch.tensor([0, 0.02, 0.01, -0.01, 0, 0.02])
    warp.border.fill_(1)
    torch.testing.assert_close(warp.undo(warp(a)), a, atol=0.15, rtol=0)
