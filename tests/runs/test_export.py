import numpy as np
import pytest
import torch

import genexp

onnxruntime = pytest.importorskip("onnxruntime")
TINY = ["trainer.max_steps=2", "data.batch_size=4", "trainer.limit_val_batches=0"]


@pytest.mark.parametrize("model", ["gan", "gan data=ring", "cgan", "vae"])
def test_a_decoder_runs_at_any_batch_size(train, cli, tmp_path, model):
    run = train(*f"model={model}".split(), *TINY)
    assert cli("export", run, "--out", tmp_path / "m.onnx").code == 0
    loaded, session = genexp.load(run), onnxruntime.InferenceSession(tmp_path / "m.onnx")
    for n in (1, 7):
        inputs = {"z": torch.randn(n, loaded.code_size)}
        inputs |= {"labels": torch.arange(n)[:, None]} if loaded.condition_field else {}
        (output,) = session.run(None, {name: x.numpy() for name, x in inputs.items()})
        np.testing.assert_allclose(output, loaded.decode(*inputs.values()), atol=1e-4)
    assert "exists already" in cli("export", run, "--out", tmp_path / "m.onnx").err


@pytest.mark.parametrize(("model", "to"), [("cyclegan", "a"), ("shared_latent", "b"), ("pix2pix", "b")])
def test_a_translator_runs_at_the_size_asked_for(train, cli, tmp_path, model, to):
    run = train(f"model={model}", *TINY)
    assert cli("export", run, "--out", tmp_path / "m.onnx", "--to", to, "--size", 37, 50).code == 0
    x = torch.rand(5, genexp.load(run).spec["a"].shape[0], 37, 50) * 2 - 1
    inputs = {"x": x} | ({"z": torch.randn(5, 4)} if model == "pix2pix" else {})
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    (output,) = session.run(None, {name: each.numpy() for name, each in inputs.items()})
    np.testing.assert_allclose(output, genexp.load(run).translate(to=to, **inputs), atol=1e-3)


def test_a_model_that_samples_in_a_loop_is_refused(train, cli, tmp_path):
    assert "in a loop" in cli("export", train("model=pixel_cnn", *TINY), "--out", tmp_path / "m.onnx").err
    assert not list(tmp_path.iterdir())
