"""Helpers that several test files share."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import torch
from torch.utils._pytree import tree_flatten_with_path

ROOT = Path(__file__).parent.parent
CENTRE = [f"--config-dir={ROOT / 'tests' / 'conf'}", "model=centre"]
# A GAN that takes about a millisecond a step.
QUICK = [
    "model=gan",
    "data=ring",
    "objective=non_saturating",
    "regulariser=none",
    "model.network.decoder_widths=[16]",
    "model.network.encoder_widths=[16]",
    "data.batch_size=16",
    "evaluation.samples=64",
    "trainer.accelerator=cpu",
]


def checkpoint(run, name="last"):
    return torch.load(run / "checkpoints" / f"{name}.ckpt", weights_only=True)


def record(run):
    return json.loads((run / "metrics.json").read_text())


def assert_same_training(first, second):
    """Raw and averaged weights, optimiser states and buffers, bit for bit."""
    one, other = (
        dict(tree_flatten_with_path({key: checkpoint(run)[key] for key in ("weights", "training")})[0])
        for run in (first, second)
    )
    assert one.keys() == other.keys()
    assert [path for path in one if not torch.equal(one[path], other[path])] == []


def scalars(run, tag):
    """The (step, value) pairs that TensorBoard would show."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload()
    return [(event.step, event.value) for event in events.Scalars(tag)]


def launch(*argv, **options):
    command = [sys.executable, "-m", "genexp", *map(str, argv)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=ROOT, **options
    )


def wait_for(condition, process, pause=0.01):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(pause)


def visible(folder):
    """The files under `folder`, in order, but for hidden ones."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def unportable(trace):
    """The traced kernels that torch refuses on CUDA under `deterministic`."""
    kinds = r"(adaptive_avg_pool|avg_pool3d|upsample_(bi|tri)?(linear|cubic)|reflection_pad|grid_sampler)"
    names = {str(operation[0]) for operation in trace.operations}
    return {name for name in names if re.search(rf"{kinds}\w*_backward|nll_loss2d|histc|\.put_", name)}
