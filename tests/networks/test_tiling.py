import weakref

import pytest
import torch
from torch import nn

from genexp.networks import GatedUNet, ResidualTranslator, UNet
from genexp.networks.translation import tiling
from genexp.networks.translation.shared_encoder_decoder import SharedEncoderDecoder
from genexp.networks.translation.tiling import tiled


def stirred(network):
    """Layers that start at zero would hide all before them."""
    for weight in network.parameters():
        weight.data += torch.randn_like(weight) / 10
    return network


NETWORKS = {
    "gated": lambda: stirred(GatedUNet(4).translator(1, 3, (32, 32), noise_size=2)),
    "gated coders": lambda: stirred(
        SharedEncoderDecoder(GatedUNet(4, 3), {"a": 3, "b": 1}, (8, 8), 1, None).route("a", "b")
    ),
    "residual": lambda: ResidualTranslator(4, blocks=2).translator(3, 3, (32, 32)),
    "shallow": lambda: ResidualTranslator(4, 0, 1, "none", "zeros").translator(3, 1, (32, 32)),
    "unet": lambda: UNet(4).translator(3, 3, (16, 16)),
    "coders": lambda: SharedEncoderDecoder(
        ResidualTranslator(4, blocks=1), {"a": 3, "b": 1}, (8, 8), 2, None
    ).route("a", "b"),
}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def photo(height=101, width=150):
    """Dark and flat above, bright and busy below: no strip has the whole picture's statistics."""
    slope = torch.linspace(0, 1, height)[:, None]
    return slope * torch.rand(1, 3, height, width) + slope - 1


@pytest.mark.parametrize("tile_pixels", [400, 3000, 10**6])
@pytest.mark.parametrize("name", NETWORKS)
def test_tiles_give_the_whole_pictures_result(name, tile_pixels):
    network, x = NETWORKS[name]().eval(), photo()
    torch.testing.assert_close(tiled(network, x, tile_pixels), network(x), atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", NETWORKS)
def test_maps_too_large_for_memory_give_the_same_result(name, monkeypatch):
    monkeypatch.setattr(tiling, "LARGEST_MAP", 0)
    network, x = NETWORKS[name]().eval(), photo(45, 30)
    torch.testing.assert_close(tiled(network, x, 400), network(x), atol=1e-4, rtol=0)


def test_independent_tiles_would_differ_even_far_from_their_edges():
    network, x = NETWORKS["residual"]().eval(), photo(256, 32)
    assert (network(x[:, :, :128]) - network(x)[:, :, :128])[:, :, :32].abs().max() > 0.1


def test_no_layer_sees_more_than_a_strip_and_two_maps_are_held_at_most(monkeypatch):
    network, heights = ResidualTranslator(4, blocks=5).translator(3, 3, (32, 32)), []
    for layer in network.modules():
        if not isinstance(layer, nn.Sequential):
            layer.register_forward_hook(lambda _, __, y: heights.append(y.shape[2]))
    alive, counts, held = weakref.WeakValueDictionary(), [], tiling._held

    def counting(whole, *arguments):
        alive[id(whole)] = whole
        counts.append(sum(features.shape[1] > 3 for features in alive.values()))
        return held(whole, *arguments)

    monkeypatch.setattr(tiling, "_held", counting)
    monkeypatch.setattr(tiling, "LARGEST_MAP", 16 * 64 * 4)  # as in a photo, only the inner maps fit
    tiled(network, photo(256, 16), tile_pixels=16 * 16)
    assert max(heights) <= 16 + 24  # a strip, and the margins of the layers after it
    assert max(counts) <= 2


@pytest.mark.gpu
def test_tiles_on_a_gpu_with_maps_on_disk(monkeypatch):
    monkeypatch.setattr(tiling, "LARGEST_MAP", 0)
    network, x = NETWORKS["residual"]().cuda(), photo().cuda()
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        torch.testing.assert_close(tiled(network, x, 3000), network(x), atol=1e-4, rtol=0)
