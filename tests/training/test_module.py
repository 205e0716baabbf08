"""The loop against torch's own optimisers and against closed forms."""

import math

import pytest
import torch
from torch import nn

import genexp
from genexp.data import ring
from genexp.models import Update
from genexp.training.chunked_parameters import ChunkedParameters
from genexp.training.lightning.module import AlternatingModule
from genexp.training.optimisers import UpdateOptimiser
from genexp.training.schedules import Schedule
from genexp.training.settings import UpdateSettings
from tests.support import CENTRE, QUICK, assert_same_training, checkpoint, record, scalars

SETTINGS = {"lr": 0.1, "betas": (0.5, 0.9), "eps": 1e-8, "weight_decay": 0.1, "clip_norm": None}
SETTINGS |= {"optimizer": "adam", "schedule": "constant", "decay_norms_and_biases": True, "warmup_steps": 0}
REFERENCES = {
    "adam": lambda p: torch.optim.Adam(p, 0.1, (0.5, 0.9), weight_decay=0.1),
    "adamw": lambda p: torch.optim.AdamW(p, 0.1, (0.5, 0.9), weight_decay=0.1),
    "rmsprop": lambda p: torch.optim.RMSprop(p, 0.1, weight_decay=0.1),
    "sgd": lambda p: torch.optim.SGD(p, 0.1, momentum=0.5, weight_decay=0.1),
}


def point(run):
    return checkpoint(run)["training"]["weights"]["point.weight"][:, 0]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("name", REFERENCES)
def test_pieces_move_as_whole_parameters_do_across_a_restore(name, device, monkeypatch):
    # A tensor that claims to be on a GPU is cut into pieces on the CPU too.
    monkeypatch.setattr(nn.Parameter, "is_cuda", True, raising=False)
    torch.manual_seed(0)
    ours, theirs = (nn.Conv2d(20, 30, 3).to(device, memory_format=torch.channels_last) for _ in range(2))
    theirs.load_state_dict(ours.state_dict())
    assert len(ChunkedParameters(list(ours.parameters())).of[ours.weight]) > 2
    settings, state = UpdateSettings(**SETTINGS | {"optimizer": name}), {}
    reference = REFERENCES[name](theirs.parameters())
    for _ in range(3):
        optimiser = UpdateOptimiser(Update("u", [ours], None), dict(ours.named_parameters()), settings, 3)
        optimiser.restore(state)
        for one, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            one.grad = torch.empty_like(one).normal_()
            other.grad = one.grad.clone()
        optimiser.step()
        reference.step()
        state = optimiser.state()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(
        {key: value.cpu() for key, value in state["weight"].items()},
        {key: value.cpu() for key, value in reference.state[theirs.weight].items()},
    )


def test_gradient_descent_and_its_average_follow_their_closed_forms(train):
    table = ring().tables[0]
    points = torch.tensor(table.arrays["x"][table.splits["train"]])
    run = train(*CENTRE, f"data.batch_size={len(points)}", "module.ema_decay=0.4")
    # With the whole set as a batch, each step closes a tenth of the gap. A tied layer moves once.
    path = [points.mean(0) + (1 - points.mean(0)) * 0.9**step for step in range(11)]
    average = path[0]
    for step, weights in enumerate(path[1:]):
        average = weights.lerp(average, min(0.4, (1 + step) / (10 + step)))
    torch.testing.assert_close(point(run), path[-1])
    torch.testing.assert_close(genexp.load(run, trust=True).point.weight[:, 0], average)


def test_clipping_bounds_the_step_and_the_log_shows_the_norm_before_it(train):
    run = train(*CENTRE, "module.clip_norm=0.01", "trainer.max_steps=1")
    assert (point(run) - 1).norm() == pytest.approx(0.1 * 0.01, rel=1e-3)
    assert record(run)["metrics"]["gradient_norm/centre"] > 1


def test_accumulated_batches_equal_one_large_batch(train):
    large = train(*CENTRE, "data.batch_size=32")
    small = train(*CENTRE, "data.batch_size=8", "trainer.accumulate_grad_batches=4")
    torch.testing.assert_close(point(small), point(large))


def test_each_repeat_is_a_step_on_a_fresh_batch(train):
    repeated = train(*CENTRE, "module.updates.centre.repeats=5", "trainer.max_steps=2")
    assert torch.equal(point(repeated), point(train(*CENTRE, "trainer.max_steps=10")))


@pytest.mark.parametrize(
    ("changes", "rates"),
    [
        ({"schedule": "linear", "decay_from": 0.5}, [1, 1, 1, 0.5]),
        ({"schedule": "cosine"}, [1, 0.5 + math.sqrt(2) / 4, 0.5, 0.5 - math.sqrt(2) / 4]),
        ({"warmup_steps": 3, "lr_factor": 2}, [0.5, 1, 1.5, 2]),
    ],
)
def test_schedules(changes, rates):
    settings = UpdateSettings(**SETTINGS | {"lr": 1} | changes)
    assert [Schedule(None, settings, 4).at(step) for step in range(4)] == pytest.approx(rates)


def test_a_step_is_an_iteration_whatever_the_number_of_optimiser_steps(train, monkeypatch):
    seen = []
    monkeypatch.setattr(AlternatingModule, "on_train_end", lambda module: seen.append(module.global_step))
    options = ["module.updates.discriminator.repeats=3", "trainer.log_every_n_steps=4"]
    run = train(*QUICK, *options, "trainer.max_steps=12")
    steps = {
        update: {int(state["step"]) for state in states.values()}
        for update, states in checkpoint(run)["training"]["optimizers"].items()
    }
    assert steps == {"discriminator": {36}, "generator": {12}}
    assert seen == [12]
    assert [step for step, _ in scalars(run, "loss/generator/adversarial")] == [4, 8, 12]


def test_an_update_leaves_the_other_network_fixed(train):
    still = [*QUICK, "module.updates.generator.lr_factor=0"]
    early, late = (checkpoint(train(*still, f"trainer.max_steps={n}"))["training"]["weights"] for n in (1, 5))
    moved = {name.split(".")[0] for name in early if not torch.equal(early[name], late[name])}
    assert moved == {"discriminator"}


def test_the_seed_decides_the_result_and_logging_and_validation_do_not(train):
    job = [*QUICK, "trainer.max_steps=9"]
    first = train(*job)
    assert_same_training(first, train(*job, "trainer.val_check_interval=2", "trainer.log_every_n_steps=1"))
    assert_same_training(first, train(*job, "data.on_device=false"))
    with pytest.raises(AssertionError):
        assert_same_training(first, train(*job, "seed=1"))


def test_training_leaves_the_callers_random_state_alone(train):
    before = torch.get_rng_state()
    train(*QUICK, "trainer.max_steps=2")
    assert torch.equal(torch.get_rng_state(), before)
