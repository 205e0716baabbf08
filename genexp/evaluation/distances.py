"""How far apart two sets of feature vectors, (N, F) and (M, F), are."""

from itertools import cycle
from statistics import fmean

import torch
from torch import Tensor

BLOCK = 1000  # rows at a time, which bounds the memory of pairwise sums


def frechet_distance(x: Tensor, y: Tensor) -> float:
    """|m_x - m_y|^2 + tr(C_x + C_y - 2 (C_x C_y)^(1/2)), between Gaussians fitted to the sets."""
    x, y = x.double(), y.double()
    cov_x, cov_y = torch.atleast_2d(x.T.cov(), y.T.cov())
    # C_x C_y has the eigenvalues of the symmetric R' C_y R, where R R' = C_x: no general matrix root.
    values, vectors = torch.linalg.eigh(cov_x)
    root = vectors * values.clamp(min=0).sqrt()
    overlap = torch.linalg.eigvalsh(root.T @ cov_y @ root).clamp(min=0).sqrt().sum()
    distance = (x.mean(0) - y.mean(0)).square().sum() + cov_x.trace() + cov_y.trace() - 2 * overlap
    return distance.clamp(min=0).item()


def kernel_distance(x: Tensor, y: Tensor) -> float:
    """KID: the unbiased squared MMD under k(a, b) = (a.b / F + 1)^3, each term averaged over blocks."""

    def kernel(a: Tensor, b: Tensor) -> Tensor:
        return (a @ b.T / a.shape[1] + 1) ** 3

    def within(blocks: tuple[Tensor, ...]) -> float:
        return fmean(kernel(a, a).fill_diagonal_(0).sum().item() / (len(a) * (len(a) - 1)) for a in blocks)

    few, many = sorted((s.double().tensor_split(max(1, len(s) // BLOCK)) for s in (x, y)), key=len)
    between = fmean(kernel(a, b).mean().item() for a, b in zip(many, cycle(few)))
    return within(few) + within(many) - 2 * between


def chamfer_distance(x: Tensor, y: Tensor) -> float:
    """The mean distance from each item to the nearest of the other set, summed over both directions."""
    nearest = [
        torch.cat([torch.cdist(part, b.double()).amin(1) for part in a.double().split(BLOCK)]).mean()
        for a, b in ((x, y), (y, x))
    ]
    return (nearest[0] + nearest[1]).item()


def precision_and_recall(generated: Tensor, real: Tensor, k: int = 3) -> tuple[float, float]:
    """The share of each set that lies in the other's manifold (Kynkaanniemi et al., 2019).

    A set's manifold is the union of balls around its items, each reaching its k-th nearest neighbour.
    """
    return _share_within(generated, real, k), _share_within(real, generated, k)


def coverage(generated: Tensor, real: Tensor, k: int = 5) -> float:
    """The share of real items with a sample nearer than their k-th real neighbour (Naeem et al., 2020).

    The larger set is cut to the size of the smaller.
    """
    generated, real = generated[: len(real)], real[: len(generated)]
    reach = torch.cdist(real, real).kthvalue(min(k + 1, len(real))).values
    return (torch.cdist(real, generated).amin(1) < reach).double().mean().item()


def _share_within(items: Tensor, centres: Tensor, k: int) -> float:
    rank = min(k + 1, len(centres))  # the nearest to a centre is itself
    radii = [
        torch.cdist(part, centres).topk(rank, largest=False).values[:, -1] for part in centres.split(BLOCK)
    ]
    reach = torch.cat(radii)
    inside = [(torch.cdist(part, centres) <= reach).any(1) for part in items.split(BLOCK)]
    return torch.cat(inside).double().mean().item()


def jensen_shannon(x: Tensor, y: Tensor, extent: float, bins: int = 64) -> float:
    """The divergence in nats between two sets' histograms over the plane. One more cell holds all strays."""

    def histogram(points: Tensor) -> Tensor:
        column, row = ((points.double() / extent + 1) / 2 * bins).floor().T
        is_inside = (column.minimum(row) >= 0) & (column.maximum(row) < bins)
        cells = torch.where(is_inside, row * bins + column, bins**2).long()
        return cells.bincount(minlength=bins**2 + 1).double() / len(points)

    p, q = histogram(x), histogram(y)
    entropy = torch.special.entr
    return (entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2).sum().item()
