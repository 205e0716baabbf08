"""JSON and YAML files that are whole or absent."""

import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from genexp.errors import UserError
from genexp.files import patiently, replacing

Record = TypeVar("Record", bound=BaseModel)


def read_record(path: Path) -> dict[str, Any]:
    try:
        text = patiently(lambda: path.read_text("utf-8"))
        record = json.loads(text) if path.suffix == ".json" else yaml.load(text, yaml.CSafeLoader)
    except (ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} is damaged: {error}") from None
    if not isinstance(record, dict):
        raise UserError(f"{path} is damaged: it holds no keys.")
    return record


def parsed_record(kind: type[Record], content: dict[str, Any], path: Path) -> Record:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


def write_record(path: Path, content: dict[str, Any]) -> None:
    if path.suffix == ".json":
        text = json.dumps(content, indent=1) + "\n"
    else:
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    with replacing(path) as file:
        file.write(text.encode())
