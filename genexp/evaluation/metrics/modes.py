"""Scores for points drawn from a known mixture of equal Gaussians."""

import torch
from torch import Tensor

from genexp.data.spec import Field

GOOD_SIGMAS = 3.0
CORE_SIGMAS = 1.2  # in two dimensions, about half of a Gaussian's mass


def nearest_modes(points: Tensor, field: Field) -> tuple[Tensor, Tensor]:
    """Each point's nearest mode, and its offset from it in sigmas."""
    offsets = (points.double()[:, None] - torch.tensor(field.modes, dtype=torch.float64)) / field.mode_sigma
    nearest = offsets.norm(dim=2).argmin(1)
    return nearest, offsets[torch.arange(len(points)), nearest]


def mode_scores(points: Tensor, field: Field) -> dict[str, float]:
    """A point is good if it lies within three sigmas of a mode, and a mode is covered by one good point."""
    count, size = len(field.modes), points.shape[1]
    nearest, offsets = nearest_modes(points, field)
    radii = offsets.norm(dim=1)
    good = radii <= GOOD_SIGMAS

    # Each mode has two cells, its core and its rim, and all stray points share one more.
    cells = torch.where(good, 2 * nearest + (radii > CORE_SIGMAS), 2 * count)
    found = cells.bincount(minlength=2 * count + 1) / len(points)
    core, near = _mass_within(CORE_SIGMAS, size), _mass_within(GOOD_SIGMAS, size)
    ideal = torch.tensor([core / count, (near - core) / count] * count + [1 - near])

    return {
        "modes": float(len(nearest[good].unique())),
        "good_share": good.double().mean().item(),
        "spread": _spread(nearest[good], offsets[good]),
        "mode_distance": ((found.sqrt() - ideal.sqrt()).norm() / 2**0.5).item(),  # Hellinger's
    }


def _spread(modes: Tensor, offsets: Tensor) -> float:
    """The deviation of good points from their own mode's mean, over what the data's would be."""
    groups = [offsets[modes == mode] for mode in modes.unique()]
    squares = sum((group - group.mean(0)).square().sum().item() for group in groups)
    size = offsets.shape[1]
    expected = size * _mass_within(GOOD_SIGMAS, size + 2) / _mass_within(GOOD_SIGMAS, size)
    return (squares / max(1, len(offsets) - len(groups)) / expected) ** 0.5


def _mass_within(radius: float, size: int) -> float:
    """P(|e| <= radius) for a standard normal e of `size` dimensions."""
    return torch.special.gammainc(torch.tensor(size / 2), torch.tensor(radius**2 / 2)).item()
