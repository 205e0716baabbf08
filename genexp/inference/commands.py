"""Which commands a model can serve. Light to import."""

from typing import Any

from genexp.errors import UserError

# The methods, of genexp.models.protocols, of which a command needs any one.
NEEDS = {
    "sample": ("generate",),
    "explore": ("decode",),
    "encode": ("decode",),
    "translate": ("translate",),
    "complete": ("complete",),
    "score": ("discriminate", "log_likelihood", "encode"),
    "export": ("decode", "translate"),
    "evaluate": ("updates",),
}


def commands_for(model: object) -> list[str]:
    """`model` may be a class. One with `data_needed` serves some commands on one form of data only."""
    needed, form = getattr(model, "data_needed", {}), getattr(getattr(model, "spec", None), "form", None)
    return [
        command
        for command, methods in NEEDS.items()
        if any(hasattr(model, name) for name in methods) and form in (None, needed.get(command, form))
    ]


def require(model: object, command: str) -> Any:
    """The model, if it can serve the command."""
    if command not in (able := commands_for(model)):
        form = getattr(model, "data_needed", {}).get(command)
        what = f"{command} anything but {form}" if form else command
        raise UserError(
            f"This run's model, {type(model).__name__}, cannot {what}. "
            f"Commands that work on it: {', '.join(able)}."
        )
    return model
