import json
import re

import pytest
import torch
import yaml

from genexp.config.compose import argument_parser, composing
from genexp.evaluation.media import grid
from genexp.lectures.charts import draw
from genexp.lectures.claim import Chart, Claim, built_in_claims, claims_named
from genexp.lectures.figures import transposed
from genexp.lectures.runner import Plan
from genexp.lectures.typesetting import mathml, number, prose
from genexp.lectures.verdict import Result, judged, result_of
from genexp.losses.objectives import Minimax, NonSaturating
from genexp.training.settings import Settings
from tests.support import CENTRE, checkpoint, record, scalars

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
def test_every_arm_composes_at_every_scale(claim, tmp_path):
    for name in (name for scale in (claim.real, claim.full) if scale for name in scale.needs):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
    scaled = [claim.at_scale(scale, tmp_path) for scale in ("default", "real", "full")]
    for overrides in {tuple(each.overrides(arm)) for each in scaled for arm in claim.arms}:
        with composing(argument_parser("train").parse_args(overrides)) as composer:
            assert composer.run(lambda config, _: Settings.of(config)).trainer.max_steps > 1


def test_a_teachers_file_names_other_code_only_with_trust(cli, tmp_path):
    (tmp_path / "rates.yaml").write_text(yaml.safe_dump(CLAIM))
    assert "pass --trust" in cli("lecture", tmp_path / "rates.yaml", "--out", tmp_path).err
    assert not list(tmp_path.rglob("config.yaml"))


def test_the_page_quotes_and_plots_the_runs_own_numbers(lecture, tmp_path):
    charts = [
        {"of": {"gradient_norm/centre": "$x^ gradient"}, "caption": "By step.", "logarithmic": True},
        {"of": {"distance": "distance"}, "by": "seed", "caption": "By seed."},
    ]
    words = {"charts": charts, "explanation": [r"It ends \(\mu\) at {{slow.distance}}."]}
    assert lecture(**words, equations={"The loss": r"\frac{a}{b}"}).code == 0
    page, runs = (tmp_path / "report.html").read_text(), tmp_path / "rates"
    tested = [json.loads((runs / f"slow,seed={seed}/test.json").read_text())["metrics"] for seed in (1, 2)]
    quoted = re.search(r"It ends <math><mrow><mi>μ</mi></mrow></math> at (\S+)\.<", page)[1]
    assert float(quoted) == pytest.approx(sum(each["distance"] for each in tested) / 2, rel=0.005)
    assert ("<mfrac>" in page, page.count("data:image/svg"), "http" in page) == (True, 2, False)

    (claim,) = claims_named([str(tmp_path / "rates.yaml")])
    plan = Plan([claim], [1, 2], [], tmp_path)
    by_step, by_seed = (draw(chart, plan, result_of(plan, claim)).axes[0].lines for chart in claim.charts)
    order = list(claim.arms)
    later = by_step[2 * order.index("later")]
    logged = dict(scalars(runs / "later,seed=1", "gradient_norm/centre"))
    start = record(runs / "fast,seed=1")["best"]["step"]
    assert list(zip(*later.get_data(), strict=True))[-1] == (start + max(logged), logged[max(logged)])
    assert list(by_seed[order.index("slow")].get_xdata()) == [each["distance"] for each in tested]

    assert "no run has nothing by step" in lecture(charts=[{"of": {"nothing": "x"}, "caption": "None."}]).err
    assert "slow has no score 'nothing'" in lecture(explanation=["{{slow.nothing}}"]).err


def test_the_diagram_shows_the_losses_that_train():
    figure = draw(Chart(diagram="generator_losses", caption=""), None, None)
    for line, objective in zip(figure.axes[0].lines, (NonSaturating(), Minimax()), strict=True):
        for score, drawn in line.get_xydata()[::20]:
            assert float(objective.generator(torch.tensor([score]))) == pytest.approx(drawn, abs=1e-6)


def test_a_formula_puts_no_markup_into_the_page():
    page = prose(r"<i> costs $5 or $6 \(\text{<script>} a < b \href{javascript:x}{c} \style{color:red}{d}\)")
    assert set(re.findall(r"<(\w+)", page)) == {"math", "mrow", "mtext", "mi", "mo"}
    assert ("=" in page, "$5 or $6" in page, "<mo>&lt;</mo>" in page) == (False, True, True)


@pytest.mark.parametrize("latex", [r"\frac{", r"\alhpa + 1"])
def test_a_wrong_formula_is_refused_before_training(lecture, tmp_path, latex):
    with pytest.raises(ValueError, match="the formula"):
        mathml(latex)
    assert latex in lecture(equations={"Loss": latex}).err
    assert not list(tmp_path.rglob("config.yaml"))


def test_numbers_are_written_for_readers():
    shown = [number(value) for value in (0.04312, -118.34, 4.8e-05, 8.0)]
    assert shown == ["0.0431", "\N{MINUS SIGN}118.3", "4.8\N{MULTIPLICATION SIGN}10⁻⁵", "8"]


@pytest.mark.parametrize(
    ("ours", "said"),
    [
        ([0.9, 0.95], None),
        ([0.2, 0.9], "“Fast” fails: its kept is no better than “Slow” on seed 7 (0.2 against 0.4)."),
        ([0.9, 0.5], "“Fast” fails: its kept falls short of 0.7 on seed 8 (0.5)."),
    ],
)
def test_an_arm_that_fails_on_any_seed_is_named(ours, said):
    test = {"score": "kept", "arm": "fast", "beats": "slow", "goal": "max", "enough": 0.7}
    by_arm = {"fast": [{"kept": value} for value in ours], "slow": [{"kept": 0.4}, {"kept": 0.3}]}
    result = Result(Claim(name="rates", **CLAIM | {"tests": [test]}), by_arm, [], [7, 8])
    assert result.shortfalls == ([said] if said else [])


def test_a_run_that_two_arms_share_is_trained_once(lecture, tmp_path):
    arms = dict.fromkeys(("fast", "same"), CLAIM["arms"]["fast"])
    assert lecture(arms=arms, tests=[]).code == 0
    written = [(tmp_path / f"rates/{arm},seed=2/checkpoints/last.ckpt").stat().st_mtime_ns for arm in arms]
    assert written[0] == written[1]


def test_data_chooses_the_real_scale_and_its_words_or_is_refused(lecture, tmp_path):
    real = {"needs": ["faces"], "common": CLAIM["common"] + " note={data}", "explanation": ["On faces."]}
    claim = {"arms": {"fast": CLAIM["arms"]["fast"]}, "tests": [], "explanation": ["On digits."]}
    assert "None of these claims" in lecture("--data", tmp_path, **claim).err
    assert "that these claims use: faces" in lecture("--data", tmp_path, **claim, real=real).err
    assert "no effect" in lecture("--data", tmp_path, "--scale", "default", **claim, real=real).err
    (tmp_path / "faces").mkdir()
    assert lecture("--data", tmp_path, **claim, real=real).code == 0
    assert checkpoint(tmp_path / "rates_real" / "fast,seed=1")["config"]["note"] == str(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert ("On faces." in page, "On digits." in page) == (True, False)


def test_claims_are_listed_and_reported_in_the_lectures_order(cli):
    listed = [line.split() for line in cli("list", "lecture").out.strip().splitlines()]
    assert [int(line[0]) for line in listed] == list(range(1, len(listed) + 1))
    assert [claim.name for claim in claims_named(["14", "2"])] == [listed[1][2], listed[13][2]]


def test_a_transposed_grid_has_the_same_pictures_upright():
    pictures = torch.rand(3, 12, 3, 5, 7, generator=torch.Generator().manual_seed(0)) * 2 - 1
    turned = transposed(grid(pictures.flatten(0, 1), columns=12))
    assert turned.tobytes() == grid(pictures[:, :8].transpose(0, 1).flatten(0, 1), columns=3).tobytes()
