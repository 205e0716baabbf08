"""The two ways of training that genexp is timed against.

plain:  Lightning as its tutorials write it: a DataLoader with per-image transforms and workers, fp32,
        `self.log`, and the Trainer's defaults.
expert: the best that stock switches give: a bare loop, data on the device, channels-last, fused Adam, no
        logging, and bf16 wherever genexp uses it; on a GPU also `torch.compile(mode="reduce-overhead")`.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass

import pytorch_lightning as pl
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms


@dataclass
class Recipe:
    """Networks, and for each update of an iteration the network that it moves and its loss of a batch."""

    networks: nn.Module
    updates: list[tuple[nn.Module, Callable]]
    lr: float = 2e-4
    betas: tuple[float, float] = (0.5, 0.999)
    compiles: bool = True  # torch.compile refuses a gradient penalty's double backward
    bf16: bool = False  # for `expert`


class Clock:
    """Seconds per step, over windows of `window` steps. The first window warms up."""

    def __init__(self, window, device, now=time.perf_counter):
        self.now = now
        self.window, self.on_gpu, self.steps, self.marks = window, device == "cuda", 0, []

    def tick(self):
        self.steps += 1
        if self.steps % self.window == 0:
            if self.on_gpu:
                torch.cuda.synchronize()
            self.marks.append(self.now())

    def seconds(self):
        return [(end - start) / self.window for start, end in zip(self.marks, self.marks[1:], strict=False)]


class Items(Dataset):
    """Pictures are held decoded, as torchvision's MNIST holds them, so no file is read."""

    def __init__(self, arrays, length):
        self.arrays, self.length = arrays, length
        self.transform = transforms.Compose([transforms.ToTensor(), transforms.Normalize([0.5], [0.5])])

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        return {name: self.prepared(array[index % len(array)]) for name, array in self.arrays.items()}

    def prepared(self, item):
        if item.dtype != "uint8":
            return torch.as_tensor(item)
        return self.transform(Image.fromarray(item[0] if len(item) == 1 else item.transpose(1, 2, 0)))


class Tutorial(pl.LightningModule):
    def __init__(self, recipe, after_step):
        super().__init__()
        self.automatic_optimization = False
        self.recipe, self.networks, self.after_step = recipe, recipe.networks, after_step

    def configure_optimizers(self):
        recipe = self.recipe
        return [torch.optim.Adam(moved.parameters(), recipe.lr, recipe.betas) for moved, _ in recipe.updates]

    def training_step(self, batch):
        optimizers = self.optimizers() if len(self.recipe.updates) > 1 else [self.optimizers()]
        for index, (optimizer, (_, loss_of)) in enumerate(zip(optimizers, self.recipe.updates, strict=True)):
            self.toggle_optimizer(optimizer)
            loss = loss_of(batch)
            self.log(f"loss_{index}", loss, prog_bar=True)
            optimizer.zero_grad()
            self.manual_backward(loss)
            optimizer.step()
            self.untoggle_optimizer(optimizer)
        self.after_step()


def plain(recipe, arrays, batch_size, steps, device, folder, after_step, max_time=None):
    workers = min(8, len(os.sched_getaffinity(0)))
    items = Items(arrays, steps * batch_size)
    loader = DataLoader(items, batch_size, shuffle=True, num_workers=workers, pin_memory=device == "cuda")
    trainer = pl.Trainer(
        accelerator=device, devices=1, max_epochs=1, max_time=max_time, default_root_dir=folder
    )
    trainer.fit(Tutorial(recipe, after_step), loader)


def expert(recipe, arrays, batch_size, steps, device, folder, after_step):
    on_gpu = device == "cuda"
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    recipe.networks.to(device, memory_format=torch.channels_last).requires_grad_(False)
    tensors = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    for name, tensor in tensors.items():
        if tensor.dtype == torch.uint8:
            tensors[name] = (tensor / 127.5 - 1).contiguous(memory_format=torch.channels_last)
    updates = [
        (
            list(moved.parameters()),
            torch.optim.Adam(moved.parameters(), recipe.lr, recipe.betas, fused=True),
            torch.compile(loss_of, mode="reduce-overhead") if on_gpu and recipe.compiles else loss_of,
        )
        for moved, loss_of in recipe.updates
    ]
    for rows in torch.randint(min(map(len, tensors.values())), (steps, batch_size), device=device):
        torch.compiler.cudagraph_mark_step_begin()
        batch = {name: tensor[rows] for name, tensor in tensors.items()}
        for parameters, optimizer, loss_of in updates:
            for parameter in parameters:
                parameter.requires_grad = True
            with torch.autocast(device, torch.bfloat16, enabled=recipe.bf16):
                loss = loss_of(batch)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            for parameter in parameters:
                parameter.requires_grad = False
        after_step()
