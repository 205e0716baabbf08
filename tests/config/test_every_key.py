"""Each key that steers training changes what a run gives, or is refused. A new key needs a line here."""

import pytest
import torch
from torch.utils._pytree import tree_leaves

from genexp import UserError
from genexp.runs.config_tree import leaves
from tests.support import CENTRE, checkpoint, record

BASE = [*CENTRE, "module.optimizer=adam", "data.count=250", "trainer.max_steps=5"]
TAKE_EFFECT = """seed=1 data.batch_size=3 module.optimizer=sgd module.lr=0.2 module.betas=[0.5,0.5]
module.eps=1
module.weight_decay=1 module.schedule=linear module.warmup_steps=9 module.clip_norm=1e-9 module.ema_decay=0.1
+module.optimizer_args.maximize=true module.updates.centre.repeats=2 module.updates.centre.lr_factor=2
trainer.max_steps=3 trainer.max_epochs=1 trainer.accumulate_grad_batches=2
trainer.val_check_interval=1 trainer.limit_val_batches=0 trainer.log_every_n_steps=1 evaluation.samples=3
evaluation.goal=max"""
REFUSED = """+lr=1 +extra.key=1 data.flip=true data.jitter=1.5 module.decay_from=0.5 module.compile=true
module.decay_norms_and_biases=true +module.schedule_args.gamma=1 +module.optimizer_args.lr=1
module.updates.centre.decay_from=0.5 +module.updates.other.lr=1 trainer.benchmark=true trainer.ddp_timeout=9
trainer.num_nodes=2 +trainer.limit_train_batches=3 +trainer.num_sanity_val_steps=2 evaluation.score=swd
evaluation.features=[dinov2] evaluation.importance_samples=3 hydra.job.chdir=true hydra/launcher=joblib
hydra.sweep.dir=x hydra.run.dir=x hydra.output_subdir=x module.optimizer=rmsprop&module.betas=[0.5,0.5]
module.optimizer=sgd&module.eps=1 module.lr=0.2&module.updates.centre.lr=0.3 +sampler.temperature=0.5"""
# Where and how fast a run trains, what it tells, and what other tests cover.
ELSEWHERE = """out init_from note kind data.on_device module.cuda_graph module.checkpoint_seconds
trainer.devices trainer.strategy trainer.precision trainer.enable_progress_bar trainer.deterministic
trainer.fast_dev_run trainer.profiler trainer.max_time trainer.accelerator"""


def outcome(run):
    tensors = tree_leaves([checkpoint(run)[part] for part in ("weights", "training")])
    return torch.cat([tensor.flatten() for tensor in tensors]).tolist(), record(run)


@pytest.fixture(scope="module")
def base(train):
    return train(*BASE)


def test_every_key_has_a_line(base):
    listed = {each.lstrip("+").partition("=")[0] for each in f"{TAKE_EFFECT} {REFUSED} {ELSEWHERE}".split()}
    config = checkpoint(base)["config"]
    source = (
        "model.",
        "module.updates.",
        *(f"data.{key}" for key in ("_", "modes", "radius", "sigma", "count")),
    )
    assert {key for key, _ in leaves(config) if not key.startswith(source)} <= listed


@pytest.mark.parametrize("override", TAKE_EFFECT.split())
def test_it_takes_effect(train, base, override):
    assert outcome(train(*BASE, override)) != outcome(base)


@pytest.mark.parametrize("overrides", REFUSED.split())
def test_it_is_refused(train, overrides):
    with pytest.raises(
        UserError, match=r"no effect|no key|no score|cannot work|not valid|Set |torchrun|break"
    ):
        train(*BASE, *overrides.split("&"))
