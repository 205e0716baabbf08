"""Logs the norm of each layer's gradient."""

from collections import defaultdict
from typing import Any

from pytorch_lightning import Callback, Trainer
from torch import nn

from genexp.training.lightning.callbacks.publishing import publish


class GradientNorms(Callback):
    """At each log point, as `gradient_norm_by_layer/LAYER`: of the latest step, after any clipping.

    It reads what the iteration has left behind, so the CUDA graph stays on.
    """

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if module.step % module.job.settings.trainer.log_every_n_steps == 0:
            by_layer = defaultdict(list)
            for name, parameter in module.model.named_parameters():
                if parameter.grad is not None:
                    by_layer[
                        name.partition(".parametrizations.")[0].removesuffix(".weight").removesuffix(".bias")
                    ].append(parameter.grad)
            norms = {
                layer: nn.utils.get_total_norm(gradients).item() for layer, gradients in by_layer.items()
            }
            publish(
                trainer,
                {f"gradient_norm_by_layer/{layer}": norm for layer, norm in norms.items()},
                module.step,
            )
