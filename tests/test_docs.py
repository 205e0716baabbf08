"""The manual's commands are valid, and the README's and the notebook page's run."""

import argparse
import re
import shlex
from importlib import import_module

import numpy as np
import pytest
from PIL import Image

import genexp
from genexp.config.compose import argument_parser, composing
from tests.support import QUICK, ROOT, scalars

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language=""):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for kind, text in found if kind == language]


def commands(page):
    lines = "".join(blocks(page)).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("genexp ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for name, *arguments in commands(page):
        if name in ("train", "inspect"):
            with composing(
                argument_parser(name).parse_intermixed_args(arguments), reads_data=False
            ) as composer:
                # Of a sweep, its first job.
                first = [each if "[" in each else each.partition(",")[0] for each in composer.overrides]
                assert composer.preview(first).model._target_
        else:
            parser = argparse.ArgumentParser()
            import_module(f"genexp.cli.{name}").add_arguments(parser)
            parser.parse_intermixed_args(arguments)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_the_readme_runs_at_a_tiny_size(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (4, 9, 9, 3), "uint8")):
        Image.fromarray(pixels).save(f"photos/{number}.jpg")
    tiny = ["trainer.max_steps=2", "data.batch_size=2", "evaluation.samples=8"]
    for name, *arguments in commands(ROOT / "README.md"):
        if name == "lecture":
            arguments = ["code_dimensions", "--seeds", "0", "-j", "1"]
        result = cli(name, *arguments, *(tiny if name in ("train", "lecture") else []))
        assert result.code == 0, result.err


def test_the_notebook_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(blocks(ROOT / "docs" / "python.md", "python")), names)
    assert names["pictures"].shape == (16, 1, 28, 28)


def test_the_extending_pages_data_set_trains_a_conditional_gan(train, tmp_path):
    (tmp_path / "my_bars.py").write_text("".join(blocks(ROOT / "docs" / "extending.md", "python")))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "bars.yaml").write_text("_target_: my_bars.bars")
    run = train(f"--config-dir={tmp_path}", "model=cgan", "data=bars", "trainer.max_steps=1")
    assert genexp.load(run, trust=True).sample(2, condition="down").shape == (2, 1, 16, 16)


def test_the_lightning_pages_callback_runs(train, tmp_path):
    (tmp_path / "my_callbacks.py").write_text("".join(blocks(ROOT / "docs" / "lightning.md", "python")))
    callback = ["+callbacks.norms._target_=my_callbacks.WeightNorm", "+callbacks.norms.every=2"]
    run = train(f"--config-dir={tmp_path}", *QUICK, *callback, "trainer.max_steps=4")
    assert ([step for step, _ in scalars(run, "weight_norm")], len(scalars(run, "val/brightness"))) == (
        [2, 4],
        1,
    )
