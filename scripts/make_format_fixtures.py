"""Writes a tiny checkpoint of each model, and its output, for tests/runs/test_released_formats.py.

Only what is missing is written: a fixture of a released format never changes.
"""

import sys
import tempfile
from pathlib import Path

import torch

import genexp
from genexp.runs.migrations import FORMAT_VERSION

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))
from tests.runs.test_released_formats import output_of  # noqa: E402

BRIEF = "trainer.max_steps=2 trainer.limit_val_batches=0 trainer.accelerator=cpu data.batch_size=2"
CONVOLUTIONAL = "data.size=8 network=dcgan model.network.width=2"
TRANSLATOR = "data.size=8 model.generator.width=2 model.discriminator.width=2"
GATED = f"{TRANSLATOR} generator=gated_unet model.generator.halvings=3 model.generator.blocks=0"
PIXELS = "data.size=4 model.output=binary model.head_width=4"
POINTS = "data=ring data.count=200 model.network.decoder_widths=[4] model.network.encoder_widths=[4]"
UNET = "data.size=8 model.network={grid:4,widths:[4,4],blocks:[1,1],attention:1,embedding_size:4}"
SIZES = {
    "autoencoder": CONVOLUTIONAL,
    "cgan": f"{CONVOLUTIONAL} model.label_size=2",
    "cyclegan": f"{TRANSLATOR} model.generator.blocks=1 model.pool_size=2",
    "cyclegan_gated": f"{GATED} model.contrastive=1 model.pool_size=0",
    "diffusion": f"{UNET} model.path=ddpm model.prediction=noise model.conditional=true sampler.steps=3",
    "energy": f"{CONVOLUTIONAL} model.buffer_size=4",
    "flow_matching": f"{UNET} model.precondition=true model.guide_steps=1 sampler.autoguidance=2",
    "gan": CONVOLUTIONAL,
    "gan_points": f"{POINTS} model.components=2",
    "gan_resize_conv": "data.size=16 network=resize_conv model.network.width=2",
    "gmm": "data.size=8 model.components=2 model.observation=bernoulli",
    "mean_flow": "data=ring data.count=200 model.network.widths=[4] model.network.embedding_size=4",
    "pix2pix": TRANSLATOR,
    "pix2pix_gated": GATED,
    "pixel_cnn": f"{PIXELS} model.network.layers=2 model.network.width=4",
    "pixel_rnn": f"{PIXELS} model.network.layers=1 model.network.hidden=2",
    "pixel_transformer": "data.size=4 data.colours=4 model.head_width=4 model.network.width=8",
    "shared_latent": f"{TRANSLATOR} model.generator.blocks=1",
    "shared_latent_gated": f"{GATED} model.warp=true",
    "supervised": f"{CONVOLUTIONAL} model.label_size=2",
    "vae": CONVOLUTIONAL,
    "vae_points": POINTS,
    "wavenet": "data.window=32 model.layers=2 model.stacks=1 model.width=2 model.skip_width=2",
}


def main():
    folder = ROOT / "tests" / "runs" / f"format_{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name, sizes in SIZES.items():
        if (path := folder / f"{name}.ckpt").exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            model = name.removesuffix("_points").removesuffix("_resize_conv").removesuffix("_gated")
            run = genexp.train(f"model={model} {sizes} {BRIEF} out={scratch}")
            content = torch.load(run / "checkpoints" / "last.ckpt")
        content["config"]["out"] = name
        content["origin"]["command"] = content["origin"]["command"].replace(scratch, name)
        torch.save(content, path)
        torch.save(output_of(genexp.load(path)), path.with_suffix(".pt"))


if __name__ == "__main__":
    main()
