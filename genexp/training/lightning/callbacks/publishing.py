"""Makes values known beyond genexp."""

import torch
from pytorch_lightning import Trainer


def publish(trainer: Trainer, values: dict[str, float], step: int) -> None:
    """Give values to the loggers and to the callbacks. `LightningModule.log` would take milliseconds."""
    trainer.callback_metrics.update({name: torch.tensor(value) for name, value in values.items()})
    for logger in trainer.loggers:
        logger.log_metrics(values, step)
