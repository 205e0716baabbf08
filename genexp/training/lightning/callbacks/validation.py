"""Scores the EMA on the validation split, and draws its figures. Rank 0 does both alone."""

import math
import time
from typing import Any

from pytorch_lightning import Callback, Trainer

from genexp.console import log
from genexp.evaluation import report
from genexp.evaluation.animation import animate
from genexp.evaluation.media import Media, show, suffix_of
from genexp.runs.diagnosis import beside_baselines
from genexp.runs.records import Validation
from genexp.training.distributed import broadcast
from genexp.training.lightning.callbacks.publishing import publish
from genexp.training.lightning.loggers import log_figure

SECONDS_BETWEEN_FIGURES = 60
MOST_TIME_FOR_FIGURES = 0.03  # as a share of the run
INPUTS_SHOWN = {"picture": 64, "sound": 4, "points": None}


class Validate(Callback):
    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.draw_at = time.monotonic() + SECONDS_BETWEEN_FIGURES  # unless a validation comes first
        self.baselines: dict[str, Any] = {}
        if module.folder and not module.step:
            batch, fields = module.engine.batch_at(0), module.job.data.spec.fields
            shown = {name: field for name, field in fields.items() if field.kind in INPUTS_SHOWN}
            inputs = {f"real_{n}": show(batch[n][: INPUTS_SHOWN[f.kind]], f) for n, f in shown.items()}
            _keep(inputs, trainer, module)

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if module.folder and time.monotonic() > self.draw_at and not module.validation_is_due:
            self._draw(trainer, module)
            module.wants_checkpoint = True

    def on_validation_epoch_start(self, trainer: Trainer, module: Any) -> None:
        module.gather()  # first, so that a score that fails does not cost the training
        if module.folder:
            self._draw(trainer, module)
        if not module.job.can_score:
            return
        context = module.job.evaluation_of(module.ema_model)
        if module.folder and not self.baselines:
            self.baselines = report.baselines(context)
        scores, counts, baselines = broadcast(
            (report.scores(context), context.counts, self.baselines) if module.folder else None
        )
        publish(trainer, {f"val/{name}": value for name, value in scores.items()}, module.step)
        finite = {name: value for name, value in scores.items() if math.isfinite(value)}
        module.validations.append(
            Validation(
                step=module.step, metrics=finite, counts=counts, margin=report.margin_of(context), **baselines
            )
        )
        module.tell_schedules(module.validations[-1])
        if module.folder:
            name = context.settings.score
            # The HParams table opens on the first five tags by name, and none of those is under val/.
            if best := module.best:
                trainer.loggers[0].log_metrics({f"best/{name}": best.metrics[name]}, module.step)
            log.info(f"step {module.step}: {beside_baselines(name, scores[name], module.validations[-1])}")

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if module.folder and not module.stop.agreed:
            animate(module.folder.samples)

    def _draw(self, trainer: Trainer, module: Any) -> None:
        began = time.monotonic()
        _keep(report.figures(module.job.evaluation_of(module.ema_model)), trainer, module)
        took = time.monotonic() - began
        self.draw_at = began + max(SECONDS_BETWEEN_FIGURES, took / MOST_TIME_FOR_FIGURES)


def _keep(figures: dict[str, Media], trainer: Trainer, module: Any) -> None:
    module.folder.require_present()
    for name, media in figures.items():
        path = module.folder.samples / name / f"{module.step:08d}{suffix_of(media)}"
        path.parent.mkdir(parents=True, exist_ok=True)
        media.save(path)
        for logger in trainer.loggers:
            log_figure(logger, name, media, path, module.step)
