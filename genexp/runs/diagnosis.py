"""What a run's validations say about how it ended. Needs no torch."""

import math

from genexp.runs.modes import cost
from genexp.runs.records import Progress, Validation

COLLAPSED = {"variety": 0.25, "modes": 0.5}  # below this share of what real items score
RECOVERING = 1.5  # times the validation before
# Shares of the score, or of all that training gained if that is less.
CLEARLY_BETTER, CLEARLY_WORSE = 0.04, 0.15
NOISE = 0.25  # as a share of the distance between two sets of real items
FEWEST_VALIDATIONS = 3


def diagnosis(progress: Progress) -> str | None:
    """Collapsed, overfitting, still improving or levelled off; None if it is too early to say."""
    name = progress.score
    scored = [each for each in progress.validations if name in each.metrics]
    if name not in progress.modes or len(scored) < FEWEST_VALIDATIONS:
        return None
    last = scored[-1]
    for sign, share in COLLAPSED.items():
        before, value = (each.metrics.get(sign, math.nan) for each in scored[-2:])
        has_begun = sign != "modes" or any(each.metrics.get(sign) for each in scored)
        if has_begun and value < share * last.real.get(sign, 0) and value <= RECOVERING * before:
            return (
                f"Collapsed: the last samples lack variety ({sign} {value:.2g}, where real items have "
                f"{last.real[sign]:.2g}). Try a lower module.lr, or another seed."
            )
    costs = [cost(each.metrics[name], progress.modes[name]) for each in scored]
    lowest = costs.index(min(costs))
    scale = min(max(costs[: lowest + 1]) - costs[lowest], abs(costs[lowest])) or abs(costs[lowest])

    def since(number: int) -> str:
        start = scored[number]
        return f"{name} went from {start.metrics[name]:.4g} at step {start.step} to {last.metrics[name]:.4g}"

    after_best = costs[lowest + 1 :][-2:]
    noise = NOISE * abs(last.real.get(name, 0)) if progress.modes[name] == "min" else 0
    allowed = max(CLEARLY_WORSE * scale, last.margin * costs[lowest], noise)
    if after_best and min(after_best) - costs[lowest] > allowed:
        return f"Overfitting, or unstable: {since(lowest)}. More data will help more than more steps."
    earlier = costs[: -max(1, len(costs) // 3)]
    if min(earlier) - costs[-1] > CLEARLY_BETTER * scale:
        return f"Still improving: {since(earlier.index(min(earlier)))}. More steps should help."
    return f"Levelled off: {since(len(earlier) - 1)}."


def shortfall(progress: Progress) -> str | None:
    """Says so if a translator's best checkpoint is no better than leaving the pictures as they are."""
    name, best = str(progress.score), progress.best
    if not best or name not in best.untranslated:
        return None
    value, baseline = best.metrics[name], best.untranslated[name]
    if cost(value, progress.modes[name]) < cost(baseline, progress.modes[name]):
        return None
    return (
        f"No better than doing nothing: best.ckpt has {name} {value:.4g}, and the untranslated pictures "
        f"{baseline:.4g}. Look at the figures before you use it."
    )


def beside_baselines(name: str, value: float, validation: Validation) -> str:
    baselines = {"real": validation.real, "untranslated": validation.untranslated}
    return f"{name} {value:.4g}" + "".join(
        f" ({k}: {v[name]:.3g})" for k, v in baselines.items() if name in v
    )
