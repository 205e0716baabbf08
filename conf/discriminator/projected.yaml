# @package model.projected
# Small heads on a frozen, pretrained network, whose weights are fetched once.
_target_: genexp.networks.ProjectedDiscriminator
network: resnet18.a1_in1k  # any timm name
stages: [0, 1, 2]  # each gets a head: 0 is the stem, and 4 the last
width: 64  # of the heads
norm: batch  # in the heads: none, batch or layer
smallest_side: 64  # smaller pictures are enlarged to it
