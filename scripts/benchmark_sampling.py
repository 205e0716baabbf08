"""Time cached sampling against the naive loop, and WaveNet against real time.

    python scripts/benchmark_sampling.py --device cuda

Both sides draw one block of items, as `genexp sample` does, from the same untrained model, with TF32. The
cached time is that of a whole call, graph capture included. The naive loop runs the network's full pass for
every new position (for WaveNet, over the receptive field only), and the output layers at that position
alone. All its steps cost the same, so a few are timed and the time is scaled.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate

from genexp.data.spec import DataSpec, Field
from genexp.models.autoregressive.pixels import PixelModel
from genexp.models.autoregressive.sampling import draw_class, tensor_cores
from genexp.models.autoregressive.wavenet import WaveNet

CONF = Path(__file__).resolve().parents[1] / "conf"
DIGITS = DataSpec("pictures", {"x": Field("picture", (1, 28, 28))})
RATE = 8000
ONE_SECOND = DataSpec("sound", {"x": Field("sound", (1, RATE), sample_rate=RATE)})
NAIVE_STEPS = 10

CASES = {
    "Row LSTM": (DIGITS, "model=pixel_rnn network=row_lstm"),
    "Row LSTM, 7 layers of 16": (DIGITS, "experiment=row_lstm_small"),
    "Diagonal BiLSTM": (DIGITS, "model=pixel_rnn network=diagonal_bilstm"),
    "PixelCNN": (DIGITS, "model=pixel_cnn"),
    "PixelCNN, MNIST recipe": (DIGITS, "experiment=pixel_cnn_mnist"),
    "Pixel transformer": (DIGITS, "model=pixel_transformer"),
    "WaveNet": (ONE_SECOND, "model=wavenet"),
    "WaveNet, speech recipe": (ONE_SECOND, "experiment=wavenet_speech model.conditional=false"),
}


def build(spec: DataSpec, overrides: str, device: torch.device) -> Any:
    with initialize_config_dir(str(CONF), version_base=None):
        return instantiate(compose("config", overrides.split()).model, _partial_=True)(spec).to(device).eval()


def seconds(work: Callable[[], object], device: torch.device) -> float:
    """On a GPU the better of two runs, since the first loads the kernels."""
    times = []
    for _ in range(2 if device.type == "cuda" else 1):
        start = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def naive_pixels(model: PixelModel, n: int) -> None:
    symbols = model.symbols(torch.zeros(n, *model.spec["x"].shape, device=model.device))
    for position in range(NAIVE_STEPS):
        symbols[:, position] = model.output.draw(model.features(symbols, None)[:, position], 1.0)


def naive_sound(model: WaveNet, n: int) -> None:
    heard = torch.zeros(n, model.stack.receptive_field, dtype=torch.long, device=model.device)
    for _ in range(NAIVE_STEPS):
        logits = model.head(model.stack(model.embedding(heard))[:, -1])
        heard = torch.cat([heard[:, 1:], draw_class(logits, 1.0)[:, None]], 1)


def row(name: str, spec: DataSpec, overrides: str, device: torch.device) -> str:
    model = build(spec, overrides, device)
    n, steps, is_sound = model.block_size, torch.Size(spec["x"].shape[1:]).numel(), spec.form == "sound"
    naive_loop = naive_sound if is_sound else naive_pixels
    naive = seconds(lambda: naive_loop(model, n), device) * steps / NAIVE_STEPS
    cached = seconds(lambda: model.generate(n, None), device)
    real_time = ""
    if is_sound:
        alone = seconds(lambda: model.generate(1, None), device)
        real_time = f"{1 / cached:.2f}x each; one clip alone {1 / alone:.2f}x"
    times = f"{naive:.2f} | {cached:.3f} | {cached / steps * 1e6:.0f} | {naive / cached:.0f}x"
    return f"| {name} | {n} | {times} | {real_time} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(parser.parse_args().device)
    hardware = (
        torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    )
    print(f"{hardware}, torch {torch.__version__}; 28x28 pictures, and one second of sound at 8 kHz\n")
    print("| Model | Items | Naive, s | Cached, s | Cached step, us | Speed-up | Against real time |")
    print("|---|---|---|---|---|---|---|")
    with torch.no_grad(), tensor_cores():
        for name, (spec, overrides) in CASES.items():
            print(row(name, spec, overrides, device), flush=True)


if __name__ == "__main__":
    main()
