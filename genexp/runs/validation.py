"""Checks config values against type annotations, and words the refusal."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from genexp.errors import UserError, suggest

Section = TypeVar("Section", bound=BaseModel)


def checked_value(value: Any, annotation: Any, key: str) -> Any:
    # In a tuple, since pydantic refuses a config for a type that may have its own.
    adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
    try:
        return adapter.validate_python((value,))[0]
    except ValidationError as error:
        raise UserError(_refusal(error, key, value, annotation)) from None


def checked_section(section: type[Section], values: dict[str, Any], key: str) -> Section:
    for name in values.keys() - section.model_fields.keys():
        raise unknown_key(f"{key}.{name}", section.model_fields)
    try:
        return section(**values)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        annotation = section.model_fields[name].annotation
        raise UserError(_refusal(error, f"{key}.{name}", values.get(name), annotation)) from None


def missing_value(key: str) -> UserError:
    return UserError(f"{key} needs a value. Add {key}=... to the command.")


def unknown_key(key: str, siblings: Any) -> UserError:
    parent, dot, _ = key.rpartition(".")
    return UserError(f"There is no key '{key}'. {suggest(key, (parent + dot + name for name in siblings))}")


def _refusal(error: ValidationError, key: str, value: Any, annotation: Any) -> str:
    problems = error.errors()
    if problems[0]["type"] in ("is_instance_of", "callable_type", "dataclass_type"):
        given = getattr(value, "func", type(value)).__name__
        return f"{key} cannot be a {given} for this model. `genexp list` shows what each choice is for."
    if all(problem["type"] == "literal_error" for problem in problems) and (words := _words(annotation)):
        return f"{key}={value} is not valid. {suggest(problems[0]['input'], words)}"
    reasons = dict.fromkeys(problem["msg"].replace("Input", "it", 1) for problem in problems)
    return f"{key}={value} is not valid: {', or '.join(reasons)}."


def _words(annotation: Any) -> list[str]:
    """Every string of every `Literal` in an annotation."""
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in get_args(annotation) for word in _words(part)]
