import pytest
import torch
from torch.nn.functional import conv2d, interpolate

from genexp.errors import UserError
from genexp.networks import Bottleneck, Dcgan, Mlp, ResizeConv, Resnet
from genexp.networks.backbones.resize_conv import ToPicture, UpsampleConv
from genexp.networks.embedding import LabelEmbedding

SHAPES = [(1, 28, 28), (3, 20, 20), (4, 40, 40), (3, 64, 64), (3, 21, 50), (1, 5, 33), (3, 1, 1)]


def size_of(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "family",
    [
        Mlp([8], [8], encoder_frequency=3),
        Dcgan(4, last_side=5),
        Resnet(4, 8),
        Bottleneck(4, last_side=1),
        ResizeConv(4),
    ],
    ids=lambda f: type(f).__name__,
)
def test_any_shape_fits_and_every_pixel_and_weight_takes_part(family, shape):
    torch.manual_seed(0)
    pair = torch.nn.ModuleList([family.decoder(5, shape), family.encoder(shape, 3)])
    decoder, encoder = pair.to(memory_format=torch.channels_last)
    x = decoder(torch.randn(4, 5))
    x.retain_grad()
    y = encoder(x)
    y.square().sum().backward()
    assert x.shape == (4, *shape) and y.shape == (4, 3)
    assert x.grad.abs().sum(0).all()
    assert all(parameter.grad is not None for parameter in pair.parameters())


def test_dcgan_at_64_is_the_standard_pair():
    # The counts of the generator and the discriminator in pytorch/examples, plus the biases that they omit.
    assert size_of(Dcgan().decoder(100, (3, 64, 64))) == 3_576_704 + 3
    assert size_of(Dcgan().encoder((3, 64, 64), 1)) == 2_765_568 + 64 + 1


def test_mlp_has_the_widths_asked_for():
    decoder = Mlp(decoder_widths=[128, 256]).decoder(100, (1, 28, 28))
    shapes = [tuple(weight.shape) for weight in decoder.parameters() if weight.ndim == 2]
    assert shapes == [(128, 100), (256, 128), (784, 256)]


def test_resnet_carries_a_signal_through_256_pixels_without_normalisation():
    torch.manual_seed(0)
    family, shape = Resnet(8, 16), (3, 256, 256)
    with torch.no_grad():
        x = family.decoder(16, shape)(torch.randn(2, 16))
        y = family.encoder(shape, 32)(x)
    assert 0.05 < (x[0] - x[1]).std() < 5 and 0.01 < (y[0] - y[1]).std() < 5


@pytest.mark.parametrize("family", [Dcgan(), Resnet()])
def test_convolutions_refuse_points(family):
    with pytest.raises(UserError, match="network=mlp"):
        family.encoder((2,), 1)


def test_each_attribute_has_its_own_vectors():
    embedding = LabelEmbedding((2, 3), 4)
    rows = embedding.table.weight
    torch.testing.assert_close(embedding(torch.tensor([[1, 0], [0, 2]])), rows[[1, 0]] + rows[[2, 4]])


def test_the_fast_layers_equal_enlarging_and_then_convolving():
    torch.manual_seed(0)
    x, hidden, last = torch.randn(2, 4, 5, 6), UpsampleConv(4, 3, (9, 12), True), ToPicture(4, 3, (9, 12))
    large = interpolate(x, scale_factor=2.0)
    torch.testing.assert_close(
        hidden(x), conv2d(large, hidden.weight.flip(2, 3), hidden.bias, padding=1)[:, :, :9]
    )
    torch.testing.assert_close(last(x), conv2d(large, last.weight / 4, last.bias, padding=2)[:, :, :9])
