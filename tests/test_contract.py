"""What every model config promises. A new file in conf/model is tested with no change here."""

import shutil
from contextlib import nullcontext

import pytest
import torch

import genexp
from genexp.models.protocols import Samples, Translates
from genexp.runs.catalogue import built_in_configs
from genexp.training.capture_check import Trace, obstacle_between
from genexp.training.engine import Engine
from tests.support import assert_same_training, checkpoint, record, scalars, unportable

VARIANTS = [
    "model=gan data=ring",
    "model=gan objective=wasserstein regulariser=gradient_penalty module.updates.discriminator.repeats=3",
    "model=gan regulariser=spectral_norm model.augment=[shift,cutout] data.flip=true data.jitter=1.1",
    "model=gan regulariser=clipping module.optimizer=rmsprop data.on_device=false",
    "model=vae module.optimizer=sgd module.lr=1e-5 module.clip_norm=1 module.warmup_steps=9",
    "model=vae preset=[latent_photos,vae_photos] module.schedule=constant model.network.width=16",
    "model=vae trainer.accumulate_grad_batches=2",
    "model=cyclegan generator=gated_unet model.generator.width=4 model.contrastive=1 model.untranslated=1",
    "model=shared_latent generator=gated_unet model.generator.width=4 model.warp=true",
    "model=pixel_rnn network=plain_lstm",
    "model=pixel_rnn network=diagonal_bilstm",
    "model=pixel_transformer data=colour_digits data.size=8 data.colours=8",
]
CASES = [f"model={name}" for name in built_in_configs("model")] + VARIANTS
# A schedule that decays would follow trainer.max_steps, which these tests change.
SMALL = ["data.batch_size=4", "trainer.limit_val_batches=0", "module.schedule=constant"]


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return [*request.param.split(), *SMALL]


@pytest.fixture(scope="module")
def unbroken(case, train):
    return train(*case, "trainer.max_steps=5")


def test_a_stopped_and_resumed_run_equals_an_unbroken_one(case, train, unbroken):
    run = train(*case, "trainer.max_steps=2")
    at_the_stop = checkpoint(run)["training"]["weights"]
    genexp.resume(run, ["trainer.max_steps=5"])
    assert_same_training(run, unbroken)
    at_the_end = checkpoint(run)["training"]["weights"]
    assert any(not torch.equal(at_the_stop[name], at_the_end[name]) for name in at_the_end)


def test_the_checkpoint_alone_gives_a_working_model(unbroken, tmp_path):
    model = genexp.load(shutil.copy(unbroken / "checkpoints" / "best.ckpt", tmp_path))
    assert not model.training
    torch.testing.assert_close(model.state_dict(), checkpoint(unbroken)["weights"], rtol=0, atol=0)
    if isinstance(model, Translates):
        field, items = model.spec["b"], model.translate(torch.zeros(3, *model.spec["a"].shape))
    else:
        assert isinstance(model, Samples)
        field, items = model.spec["x"], model.sample(3, seed=1)
    assert items.shape == (3, *field.shape)
    assert items.isfinite().all()
    assert field.value_range is None or items.abs().max() <= 1


class WholeTrace(Trace):
    """For a whole iteration, with its backward passes."""

    has_float64 = False

    def __torch_dispatch__(self, *arguments):
        result = super().__torch_dispatch__(*arguments)
        self.has_float64 |= getattr(result, "dtype", None) == torch.float64
        return result


def test_nothing_would_break_graph_capture_determinism_or_mps(case, train, monkeypatch):
    traces, whole, advance = [], WholeTrace(), Engine.advance

    def traced(engine):
        engine.is_portable = engine.step == 3  # as with trainer.deterministic, and on mps
        traces.append(Trace())
        with whole if engine.is_portable else nullcontext():
            advance(engine, traces[-1])

    monkeypatch.setattr(Engine, "advance", traced)
    train(*case, "trainer.max_steps=4")
    assert traces[1].operations
    assert obstacle_between(traces[1], traces[2]) is None
    assert (traces[3].obstacle, unportable(whole)) == (None, set())
    assert not whole.has_float64 or "model=gmm" in case  # which on mps does that part on the CPU


@pytest.mark.gpu
def test_replayed_losses_equal_eager_ones(case, train):
    on_gpu = [*case, "trainer.accelerator=gpu", "trainer.deterministic=true", "trainer.log_every_n_steps=1"]
    replayed = train(*on_gpu, "trainer.max_steps=12")
    eager = train(*on_gpu, "trainer.max_steps=12", "module.cuda_graph=false")
    assert "captured as a CUDA graph" in (replayed / "train.log").read_text()
    for tag in record(eager)["metrics"]:
        assert scalars(replayed, tag) == scalars(eager, tag), tag
    assert_same_training(replayed, eager)
    resumed = train(*on_gpu, "trainer.max_steps=6")
    assert_same_training(genexp.resume(resumed, ["trainer.max_steps=12"]), replayed)
