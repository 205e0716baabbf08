"""Puts a model's latent space into TensorBoard's projector."""

import shutil
from typing import Any

import torch
from pydantic import PositiveInt
from pytorch_lightning import Callback, Trainer

from genexp.errors import UserError
from genexp.models.conditions import words_for
from genexp.models.protocols import Decodes, Encodes
from genexp.networks.picture_layers import resized, with_channels
from genexp.seeding import seeded

THUMBNAIL = 32  # pixels a side


class LatentProjector(Callback):
    """When training ends: held-out items at their codes, or without an encoder, samples at theirs."""

    def __init__(self, items: PositiveInt = 500) -> None:
        self.items = items

    def setup(self, trainer: Trainer, module: Any, stage: str) -> None:
        if not isinstance(module.model, Decodes):
            raise UserError(f"{type(module.model).__name__} has no latent vector for the projector to show.")

    @torch.no_grad()
    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if not (module.folder and module.is_finished):
            return
        context = module.job.evaluation_of(module.ema_model)
        model, spec = context.model, module.job.data.spec
        if isinstance(model, Encodes):
            batches = list(context.batches(self.items))
            codes, items = torch.cat([model.encode(b["x"]) for b in batches]), [b["x"] for b in batches]
            labels = torch.cat([batch["label"] for batch in batches]) if "label" in spec else None
        else:
            with seeded(model.device, "projector"):
                codes = torch.randn(self.items, model.code_size, device=model.device)
            labels, size = model.labels_for(None, self.items), model.block_size
            blocks = (slice(start, start + size) for start in range(0, self.items, size))
            items = [model.decode(codes[rows], None if labels is None else labels[rows]) for rows in blocks]
        pictures = None
        if spec["x"].kind == "picture":
            pictures = torch.cat([with_channels(resized(x, (THUMBNAIL,) * 2), 3) for x in items]) / 2 + 0.5
        words = None if labels is None else [words_for(spec["label"], row) for row in labels.tolist()]
        shutil.rmtree(module.folder.path / f"{module.step:05d}" / "latent", ignore_errors=True)
        trainer.logger.experiment.add_embedding(codes, words, pictures, module.step, "latent")  # type: ignore[union-attr]
