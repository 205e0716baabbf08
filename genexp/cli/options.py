"""What several commands share."""

import inspect
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genexp.errors import UserError

if TYPE_CHECKING:
    from genexp.models.base import Model


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=user_path, help="a run folder, or one checkpoint file")
    parser.add_argument(
        "--device", default="auto", help="cpu, cuda or cuda:N (default: a GPU if there is one)"
    )
    parser.add_argument("--trust", action="store_true", help="let RUN import code that is not genexp's")


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own raises on a name such as ~results


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be at least 1")
    return int(text)


def load_model(args: Namespace) -> "Model":
    from genexp.runs.loading import load

    return load(args.run, args.device, args.trust)


def drawing_options(args: Namespace, method: Callable[..., Any]) -> dict[str, Any]:
    """Those of --temperature and --seconds that were given, if the model's `method` takes them."""
    options = {name: value for name in ("temperature", "seconds") if (value := vars(args)[name]) is not None}
    for name, value in options.items():
        try:
            inspect.signature(method).bind_partial(**{name: value})
        except TypeError:
            raise UserError(f"--{name} means nothing to this run's model. Leave it out.") from None
    return options


def require(model: "Model", ability: Any, verb: str) -> Any:
    """Return the model, if it has the ability."""
    if isinstance(model, ability):
        return model
    from genexp.models import protocols

    commands = {
        "sample": protocols.Samples,
        "explore": protocols.Decodes,
        "translate": protocols.Translates,
        "complete": protocols.Completes,
        "score": (protocols.Discriminates, protocols.HasLikelihood),
        "evaluate": object,
    }
    able = ", ".join(name for name, needed in commands.items() if isinstance(model, needed))  # type: ignore[arg-type]
    raise UserError(
        f"This run's model, {type(model).__name__}, cannot {verb}. Commands that work on it: {able}."
    )
