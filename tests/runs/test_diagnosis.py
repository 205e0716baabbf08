import pytest

from genexp.runs.diagnosis import diagnosis, shortfall
from genexp.runs.records import Progress, Validation, best_of


def validations(scores, variety=0.9, **more):
    return [
        Validation(step=i, metrics={"s": s, "variety": variety}, real={"variety": 1}, **more)
        for i, s in enumerate(scores, 1)
    ]


@pytest.mark.parametrize(
    ("scores", "mode", "variety", "verdict"),
    [
        ([110, 70, 45, 35, 28, 24], "min", 0.9, "Still improving"),
        ([110, 40, 21, 20, 20.5, 19.8], "min", 0.9, "Levelled off"),
        ([110, 40, 20, 24, 30, 33], "min", 0.9, "Overfitting"),
        ([-130, -105, -100, -106, -112], "max", 0.9, "Overfitting"),
        ([-130, -115, -108, -104], "max", 0.9, "Still improving"),
        ([3, 2, 1.5, 0.9], 1.0, 0.9, "Still improving"),
        ([110, 40, 150], "min", 0.1, "Collapsed"),
        ([110, 40], "min", 0.9, "None"),
    ],
)
def test_a_run_is_told_how_it_ended(scores, mode, variety, verdict):
    progress = Progress(score="s", modes={"s": mode}, validations=validations(scores, variety))
    assert str(diagnosis(progress)).startswith(verdict)


def test_with_a_margin_the_later_checkpoint_wins_unless_an_earlier_is_clearly_better():
    scores = validations([5, 2, 2.5, 2.9, 3.3, 9], margin=0.5)
    assert [best_of(scores[:n], "s", "min").step for n in range(1, 7)] == [1, 2, 3, 4, 4, 4]
    assert best_of(validations([5, 2, 2, 2.5]), "s", "min").step == 2


@pytest.mark.parametrize(
    ("modes", "is_collapsed"), [([0, 0, 0], False), ([0, 1, 3], False), ([8, 7, 1], True)]
)
def test_a_run_that_has_only_begun_has_not_collapsed(modes, is_collapsed):
    scored = [Validation(step=i, metrics={"modes": n}, real={"modes": 8}) for i, n in enumerate(modes)]
    verdict = diagnosis(Progress(score="modes", modes={"modes": "max"}, validations=scored))
    assert verdict.startswith("Collapsed") == is_collapsed


def test_a_rise_within_the_scores_own_noise_is_not_overfitting():
    scores = validations([0.018, 0.0154, 0.0165, 0.0164])
    progress = Progress(score="s", modes={"s": "min"}, validations=scores)
    assert diagnosis(progress).startswith("Overfitting")
    progress.validations[-1].real["s"] = 0.012
    assert diagnosis(progress).startswith("Levelled off")


@pytest.mark.parametrize(
    ("mode", "baseline", "is_short"), [("min", 3, False), ("min", 2, True), ("max", 3, True)]
)
def test_a_best_that_is_no_better_than_doing_nothing_is_named(mode, baseline, is_short):
    (best,) = validations([2], untranslated={"s": baseline})
    assert bool(shortfall(Progress(score="s", modes={"s": mode}, best=best))) == is_short
