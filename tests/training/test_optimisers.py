"""Optimiser and scheduler classes, against a plain torch loop."""

import pytest
import torch

import genexp
from genexp.data import ring
from tests.support import CENTRE, QUICK, assert_same_training, checkpoint, scalars

SCHEDULERS = "module.schedule=torch.optim.lr_scheduler"


def test_classes_move_the_weights_as_in_a_plain_loop_across_a_resume(train):
    table = ring(count=250).tables[0]
    points = torch.tensor(table.arrays["x"][table.splits["train"]])
    point = torch.ones(2, requires_grad=True)
    optimiser = torch.optim.NAdam([point], 0.1, (0.5, 0.9), momentum_decay=0.1)
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimiser, [2, 7], 0.5)
    for _ in range(10):
        optimiser.zero_grad()
        ((points - point).square().sum(1).mean() / 2).backward()
        optimiser.step()
        scheduler.step()
    classes = ["module.optimizer=torch.optim.NAdam", "+module.optimizer_args.momentum_decay=0.1"]
    classes += [f"{SCHEDULERS}.MultiStepLR", "+module.schedule_args={milestones:[2,7],gamma:0.5}"]
    whole = ["data.count=250", f"data.batch_size={len(points)}", "module.betas=[0.5,0.9]"]
    run = genexp.resume(train(*CENTRE, *classes, *whole, "trainer.max_steps=4"), "trainer.max_steps=10", True)
    torch.testing.assert_close(checkpoint(run)["training"]["weights"]["point.weight"][:, 0], point.detach())


def test_a_plateau_scheduler_follows_the_score_across_a_resume(train):
    job = [*CENTRE, f"{SCHEDULERS}.ReduceLROnPlateau", "+module.schedule_args.patience=1", "module.lr=2.5"]
    job += ["module.ema_decay=0", "trainer.val_check_interval=1", "trainer.log_every_n_steps=1"]
    run = genexp.resume(train(*job, "trainer.max_steps=2"), "trainer.max_steps=4", trust=True)
    assert [value for _, value in scalars(run, "lr/centre")] == pytest.approx([2.5, 2.5, 2.5, 0.25])


def test_a_new_learning_rate_takes_effect_on_a_class_which_needs_no_trust(train):
    run = train(*QUICK, "module.optimizer=torch.optim.RAdam", "trainer.max_steps=2")
    before = checkpoint(run)["training"]["weights"]
    genexp.resume(run, "trainer.max_steps=4 module.lr=0")
    torch.testing.assert_close(checkpoint(run)["training"]["weights"], before, rtol=0, atol=0)


def test_muon_moves_a_convolution_along_a_nearly_orthogonal_matrix_and_resumes_exactly(train):
    job = [
        "model=autoencoder",
        "module.optimizer=muon",
        "trainer.limit_val_batches=0",
        "trainer.precision=32",
    ]
    run, still = (train(*job, "trainer.max_steps=1", f"module.lr={lr}") for lr in (0.01, 0))
    first, second = (checkpoint(each)["training"]["weights"] for each in (run, still))
    name = max((name for name in first if first[name].ndim == 4), key=lambda name: first[name].numel())
    strengths = torch.linalg.svdvals((first[name] - second[name]).flatten(1))
    assert strengths[len(strengths) // 2] > strengths[0] / 3  # a gradient's fall by orders of magnitude
    genexp.resume(run, "trainer.max_steps=3")
    assert_same_training(run, train(*job, "trainer.max_steps=3", "module.lr=0.01"))


@pytest.mark.parametrize("asked", [False, True])
def test_weight_decay_spares_biases_unless_asked(train, asked):
    job = [
        *QUICK,
        "module.optimizer=adamw",
        "trainer.max_steps=1",
        "module.updates.discriminator.lr_factor=0",
    ]
    decay = ["module.weight_decay=100", f"module.decay_norms_and_biases={asked}"]
    plain, decayed = (checkpoint(train(*job, *more))["training"]["weights"] for more in ([], decay))
    moved = {name.rpartition(".")[2] for name in plain if not torch.equal(plain[name], decayed[name])}
    assert ("weight" in moved, "bias" in moved) == (True, asked)
