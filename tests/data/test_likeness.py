import numpy as np
import pytest
from scipy import ndimage

from genexp.data import Dataset, DataSpec, Field, Table, digit_domains
from genexp.data.likeness import are_alike


def landscapes(seed):
    """A bright sky over textured ground."""
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(40, 3, 32, 32)), (0, 0, 1, 1))
    return (np.linspace(180, 70, 32)[:, None] + 100 * texture).clip(0, 255)


CHANGES = {
    "tinted": (lambda x: x * np.array([1.1, 0.9, 0.6])[:, None, None], True),
    "grey": (lambda x: x.mean(1, keepdims=True), True),
    "negative": (lambda x: 255 - x, False),
    "sketch": (lambda x: 255 * (np.abs(np.gradient(x[:, :1], axis=3)) < 25), False),
}


@pytest.mark.parametrize("form", ["paired", "unpaired"])
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_of_colour_leaves_domains_alike_and_a_change_of_kind_does_not(name, form):
    change, expected = CHANGES[name]
    arrays = {"a": landscapes(0), "b": change(landscapes(int(form == "unpaired")))}
    arrays = {domain: x.clip(0, 255).astype("uint8") for domain, x in arrays.items()}
    spec = DataSpec(form, {domain: Field("picture", x.shape[1:]) for domain, x in arrays.items()})
    splits = {"train": np.arange(40), "val": np.arange(0), "test": np.arange(0)}
    assert are_alike(Dataset(spec, [Table(arrays, splits)], name)) == expected


def test_digits_are_unlike_their_negatives():
    assert not are_alike(digit_domains(size=12))
