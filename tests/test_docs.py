"""The manual's commands are valid, and the README's and the notebook page's run."""

import argparse
import re
import runpy
import shlex
import tomllib
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import genexp
from genexp.cli.main import COMMANDS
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


def mentioned(page):
    """Every command of a page, in a block or within a sentence. Capitals and dots are placeholders."""
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    for line in [*"".join(blocks(page)).replace("\\\n", " ").splitlines(), *re.findall(r"`([^`]+)`", prose)]:
        for command in re.split(r"\s+&&\s+", line.strip()):
            if re.match(r"(genexp|pip|python3?|tensorboard|torchrun) ", command):
                yield [word for word in shlex.split(command, comments=True) if word != "..."]


class Parsed(Exception):
    pass


def parse_script(script, arguments, monkeypatch):
    parse = argparse.ArgumentParser.parse_args

    def only_parse(parser):
        raise Parsed(parse(parser, arguments))

    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.syspath_prepend(ROOT / "scripts")
        patch.setattr(argparse.ArgumentParser, "parse_args", only_parse)
        runpy.run_path(str(ROOT / script), run_name="__main__")


def parse_genexp(name, *arguments):
    """A sentence may leave out what is required, but names no command or flag that does not exist."""
    assert name in COMMANDS
    parser = argument_parser(name) if name in ("train", "inspect") else argparse.ArgumentParser()
    getattr(import_module(f"genexp.cli.{name}"), "add_arguments", id)(parser)
    assert {word.partition("=")[0] for word in arguments if word.startswith("-")} <= set(
        parser._option_string_actions
    )


@pytest.mark.posix
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_programs_and_commands_within_sentences_parse(page, monkeypatch):
    from tensorboard.plugins.core.core_plugin import CorePluginLoader
    from torch.distributed.run import get_args_parser

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for program, first, *rest in (words for words in mentioned(page) if len(words) > 1):
        if program == "genexp":
            parse_genexp(first, *rest)
        elif program == "torchrun":
            parse_genexp(*get_args_parser().parse_args([first, *rest]).training_script_args)
        elif program == "tensorboard":
            CorePluginLoader().define_flags(parser := argparse.ArgumentParser())
            parser.parse_args([first, *rest])
        elif program == "pip":
            assert first == "install"
            assert {word for word in rest if word.startswith("-")} <= {"-c", "-e", "--index-url"}
            assert set(re.findall(r"\w+", " ".join(re.findall(r"\[(.*?)\]", " ".join(rest))))) <= set(extras)
        elif first == "-m":
            assert find_spec(rest[0])
        else:
            parse_script(first, rest, monkeypatch)


def test_the_readme_runs_at_a_tiny_size(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for folder in ("photos", "horses", "zebras"):
        (tmp_path / folder).mkdir()
        for number, pixels in enumerate(random.integers(0, 256, (4, 9, 9, 3), "uint8")):
            Image.fromarray(pixels).save(f"{folder}/{number}.jpg")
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
