"""How a run that stops or fails is explained to its user, and recorded in its folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging import FileHandler, Formatter

import torch

from genexp.console import log
from genexp.errors import UserError
from genexp.runs.folder import RunFolder
from genexp.training.meters import Diverged

OUT_OF_MEMORY = (
    "Training ran out of memory. Lower data.batch_size (trainer.accumulate_grad_batches makes up for it), "
    "data.size, the network's width or evaluation.samples, or set data.on_device=false."
)


@contextmanager
def explained_failures() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise UserError(OUT_OF_MEMORY) from error
        if "does not currently support double backward" in str(error):
            raise UserError(
                "torch.compile cannot take a gradient penalty. Set module.compile=false."
            ) from error
        if "does not have a deterministic implementation" in str(error):
            kernel = str(error).split()[0]
            raise UserError(
                f"{kernel} has no deterministic form. Set trainer.deterministic=false."
            ) from error
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise UserError(f"The disk is full ({error.strerror}). Free some space.") from error
        raise


@contextmanager
def logged_to(folder: RunFolder) -> Iterator[None]:
    handler = FileHandler(folder.log, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(Formatter("%(asctime)s %(message)s"))
    handler.handleError = lambda record: None  # type: ignore[method-assign]  # a save reports a full disk
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        with suppress(OSError):
            handler.close()


@contextmanager
def recorded_ending(folder: RunFolder) -> Iterator[None]:
    resume = folder.resume_command()
    try:
        yield
    except KeyboardInterrupt:
        if folder.progress().status == "running":
            folder.update_progress(status="interrupted")
        log.info(f"Stopped; saved at step {folder.progress().step}. Continue with: {resume}")
        raise
    except Exception as error:
        folder.require_present()
        record_failure(folder, error)
        if isinstance(error, UserError) and folder.last.exists():
            error.args = (f"{error} The last good checkpoint is kept: {resume}",)
        raise


def record_failure(folder: RunFolder, error: Exception) -> None:
    reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    with suppress(OSError), logged_to(folder):
        log.debug(reason, exc_info=error)
        folder.update_progress(status="diverged" if isinstance(error, Diverged) else "failed", error=reason)
