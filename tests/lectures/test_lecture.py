import json

import pytest
import yaml

from genexp.config.compose import argument_parser, composing
from genexp.lectures.claim import Claim, built_in_claims
from genexp.lectures.verdict import Result, judged
from genexp.training.settings import Settings
from tests.support import CENTRE, checkpoint

CLAIM = {
    "claim": "A <b>higher</b> rate gets there sooner.",
    "idea": "Each step closes a share of the gap.",
    "common": " ".join([*CENTRE, "trainer.accelerator=cpu"]),
    "arms": {
        "fast": {"label": "Fast", "overrides": "module.lr=0.3"},
        "slow": {"label": "Slow", "overrides": "module.lr=0.001"},
        "later": {"label": "Slow, after fast", "overrides": "module.lr=0.001", "after": "fast"},
    },
    "tests": [
        {"score": "distance", "arm": "fast", "beats": "slow"},
        {"score": "distance", "arm": "later", "beats": "slow"},
    ],
    "scores": {"distance": "from the data"},
    "figures": {"real_x": "The data."},
}


@pytest.fixture
def lecture(cli, tmp_path):
    def run(*arguments, **changes):
        (tmp_path / "rates.yaml").write_text(yaml.safe_dump(CLAIM | changes))
        return cli(
            "lecture",
            tmp_path / "rates.yaml",
            *arguments,
            "--out",
            tmp_path,
            "-j",
            1,
            "--trust",
            "--seeds",
            1,
            2,
        )

    return run


@pytest.mark.parametrize(
    ("ours", "theirs", "mode", "verdict"),
    [
        ([1, 2, 3], [5, 6, 7], "min", "holds"),
        ([1, 2, 3], [5, 6, 7], "max", "does not hold"),
        ([1, 2, 3], [2.5, 3.5, 4.5], "min", "unclear"),
        ([-3, -2, -1], [1, 1.5, 2], 1.0, "does not hold"),
        ([1], [9], "min", "unclear"),
        ([1, 1], [1, 1], "min", "unclear"),
    ],
)
def test_a_verdict_needs_a_lead_beyond_the_spread(ours, theirs, mode, verdict):
    assert judged(ours, theirs, mode) == verdict


@pytest.mark.parametrize(("logarithmic", "verdict"), [(False, "unclear"), (True, "holds")])
def test_orders_of_magnitude_are_compared_by_logarithms(logarithmic, verdict):
    test = {"score": "norm", "arm": "fast", "beats": "slow", "goal": "max", "logarithmic": logarithmic}
    by_arm = {"fast": [{"norm": v} for v in (1, 1, 90)], "slow": [{"norm": v} for v in (1e-8, 1e-7, 1e-9)]}
    assert Result(Claim(name="rates", **CLAIM | {"tests": [test]}), by_arm, []).verdict == verdict


def test_a_teachers_file_gives_a_report_and_is_not_trained_twice(lecture, tmp_path):
    assert lecture().out.startswith("holds")
    page = (tmp_path / "report.html").read_text()
    assert "<b>" not in page
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "--seeds 1 2 --trust" in page
    later = tmp_path / "rates" / "later,seed=2"
    assert "fast,seed=2" in checkpoint(later)["config"]["init_from"]
    assert json.loads((later / "test.json").read_text())["split"] == "test"

    written = (later / "checkpoints" / "last.ckpt").stat().st_mtime_ns
    assert lecture(tests=[{"score": "distance", "arm": "slow", "beats": "fast"}]).out.startswith(
        "does not hold"
    )
    assert (later / "checkpoints" / "last.ckpt").stat().st_mtime_ns == written
    assert "other settings" in lecture("trainer.max_steps=3").err


def test_an_arm_that_fails_makes_the_claim_unclear(lecture):
    result = lecture(arms=CLAIM["arms"] | {"slow": {"label": "Wild", "overrides": "module.lr=1e30"}})
    assert (result.code, result.out.startswith("unclear"), "diverged" in result.err) == (1, True, True)


def test_a_mistake_in_the_file_is_named(lecture):
    assert "Did you mean 'slow'?" in lecture(tests=[{"score": "distance", "arm": "fast", "beats": "slo"}]).err


@pytest.mark.parametrize("claim", built_in_claims(), ids=lambda claim: claim.name)
def test_every_arm_composes_at_both_scales(claim, tmp_path):
    for name in claim.full.needs if claim.full else []:
        (tmp_path / name).mkdir(parents=True)
    arguments = {
        tuple(each.overrides(arm)) for each in (claim, claim.at_full_scale(tmp_path)) for arm in claim.arms
    }
    for overrides in arguments:
        with composing(argument_parser("train").parse_args(overrides)) as composer:
            assert composer.run(lambda config, _: Settings.of(config)).trainer.max_steps > 1


def test_a_teachers_file_names_other_code_only_with_trust(cli, tmp_path):
    (tmp_path / "rates.yaml").write_text(yaml.safe_dump(CLAIM))
    assert "pass --trust" in cli("lecture", tmp_path / "rates.yaml", "--out", tmp_path).err
    assert not list(tmp_path.rglob("config.yaml"))
