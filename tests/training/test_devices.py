"""Cards and builds that this machine may lack, as torch and the driver would describe them."""

from types import SimpleNamespace

import pytest
import torch

import genexp
from genexp import UserError
from genexp.gpus import require_drivable
from genexp.launch.failures import explained_failures
from genexp.training import devices
from genexp.training.optimisers import optimizer_class
from genexp.training.settings import Settings
from genexp.unused import chosen_by_user
from tests.support import QUICK, checkpoint

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
CUDA_12 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]
ONE_STEP = [*QUICK, "trainer.max_steps=1", "trainer.limit_val_batches=0"]


@pytest.fixture(scope="module")
def run(train):
    return train(*ONE_STEP)


@pytest.fixture
def plug_in(monkeypatch):
    def card(capability, builds):
        facts = {"is_available": True, "device_count": 1, "get_device_name": "Tesla"}
        for name, fact in (facts | {"get_device_capability": capability, "get_arch_list": builds}).items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, fact=fact: fact)

    return card


def settings_of(run, **trainer):
    config = checkpoint(run)["config"]
    return Settings.of(config | {"trainer": config["trainer"] | trainer})


@pytest.mark.parametrize(
    ("capability", "builds", "cure"),
    [
        ((7, 5), CUDA_13, None),
        ((8, 9), CUDA_13, None),
        ((13, 0), CUDA_13, None),
        ((6, 1), CUDA_12, None),
        ((7, 0), CUDA_13, "cu126"),
        ((12, 0), CUDA_12, "cu130"),
        ((3, 7), CUDA_12, "so old"),
    ],
)
def test_a_card_is_refused_only_if_the_build_has_no_kernels_for_it(plug_in, capability, builds, cure):
    plug_in(capability, builds)
    if cure:
        with pytest.raises(UserError, match=f"(?s)Tesla.*{cure}"):
            require_drivable(0, "")
    else:
        assert require_drivable(0, "") is None


def test_such_a_card_is_named_before_anything_is_written(plug_in, run, cli, tmp_path):
    plug_in((6, 0), CUDA_13)
    said = cli("train", *ONE_STEP, "trainer.accelerator=auto", f"out={tmp_path}").err
    assert ("cu126" in said, "trainer.accelerator=cpu" in said, list(tmp_path.iterdir())) == (True, True, [])
    assert "--device cpu" in cli("sample", run).err


def test_a_card_beside_a_build_for_the_cpu_is_named(cli, tmp_path, monkeypatch):
    driver = SimpleNamespace(stdout="NVIDIA GeForce RTX 4060, 8.9\n")
    monkeypatch.setattr("genexp.gpus.shutil", SimpleNamespace(which=str))
    monkeypatch.setattr(
        "genexp.gpus.subprocess", SimpleNamespace(run=lambda *_, **__: driver, TimeoutExpired=OSError)
    )
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for accelerator, code in (("cuda", 1), ("auto", 0)):
        result = cli("train", *ONE_STEP, f"trainer.accelerator={accelerator}", f"out={tmp_path}")
        assert (result.code, "RTX 4060" in result.err, "cu130" in result.err) == (code, True, True)


def test_without_triton_only_a_typed_compile_is_refused(plug_in, run, monkeypatch):
    plug_in((8, 9), CUDA_13)
    monkeypatch.setattr(devices, "has_triton", lambda: False)
    settings = settings_of(run, accelerator="cuda")
    settings.module.compile = True
    with chosen_by_user([]):
        devices.check_devices(settings)
    with chosen_by_user(["module.compile"]), pytest.raises(UserError, match="needs Triton"):
        devices.check_devices(settings)


def test_mps_is_used_when_asked_for_and_in_fp32(run, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(UserError, match="no Apple GPU"):
        devices.check_devices(settings_of(run, accelerator="mps"))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    chosen = [devices.accelerator_of(settings_of(run, accelerator=a).trainer) for a in ("auto", "gpu", "mps")]
    assert chosen == ["cpu", "mps", "mps"]
    large = SimpleNamespace(spec=SimpleNamespace(form="pictures"), prefers_bf16=True)
    assert not devices.uses_bf16(settings_of(run, accelerator="mps").trainer, large)
    with pytest.raises(UserError, match="has 1 GPU"):
        devices.check_devices(settings_of(run, accelerator="mps", devices=2))
    with pytest.raises(UserError, match="for training only"):
        genexp.load(run, "mps")


def test_a_kernel_that_cannot_be_deterministic_is_named(monkeypatch):
    torch.use_deterministic_algorithms(True)
    try:
        with pytest.raises(UserError, match=r"put_ has no deterministic form"), explained_failures():
            torch.zeros(2).put_(torch.tensor([0]), torch.ones(1))
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("has_bf16", [False, True])
def test_muon_multiplies_in_bf16_only_where_that_is_fast(has_bf16, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bf16)
    weight, types = torch.nn.Parameter(torch.zeros(8, 16)), set()
    weight.grad = torch.randn(8, 16, generator=torch.Generator().manual_seed(0))

    class Watching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func, _, args=(), kwargs=None):
            types.add(getattr(result := func(*args, **(kwargs or {})), "dtype", None))
            return result

    with Watching():
        optimizer_class("muon")([weight]).step()
    values = torch.linalg.svdvals(weight.detach())
    assert (torch.bfloat16 in types, bool(values.max() < 2 * values.min())) == (has_bf16, True)
