"""What a conditional model is asked to draw: words to labels, and back."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from genexp.data.spec import Field
from genexp.errors import UserError, suggest
from genexp.seeding import derive_seed

# Words, such as "blue hair red eyes"; or a list of such, or (N, attributes) labels, which items cycle
# through; or None. Every attribute that is not named is drawn.
Condition = str | Sequence[str] | Tensor | None

_UNNAMED = -1


def labels_for(field: Field | None, condition: Condition, seed: int) -> Callable[[range], Tensor | None]:
    """Check `condition`, and return a function from item numbers to their (N, attributes) labels."""
    if field is None:
        if condition is not None:
            raise UserError(
                "This model is not conditional, so it takes no condition. "
                "Leave it out, or train a conditional model, such as model=cgan, on labelled data."
            )
        return lambda items: None
    rows = _rows(field, condition)

    def label(item: int, attribute: int, count: int) -> int:
        named = rows[item % len(rows)][attribute]
        return derive_seed(seed, "label", item, attribute) % count if named == _UNNAMED else named

    counts = list(enumerate(field.class_counts))
    return lambda items: torch.tensor([[label(item, *count) for count in counts] for item in items])


def words_for(field: Field, labels: Tensor | Sequence[int]) -> str:
    """One item's labels as a condition that asks for them again."""
    return " ".join(phrases[int(label)] for phrases, label in zip(phrases_of(field), labels, strict=True))


def required(labels: Tensor | None) -> Tensor:
    """For the methods of a conditional model, whose signatures let a caller leave the labels out."""
    if not isinstance(labels, Tensor) or labels.ndim != 2:
        raise UserError(
            "This model is conditional: give it --condition, or in Python model.labels_for(WORDS, n)."
        )
    return labels


def _rows(field: Field, condition: Condition) -> list[list[int]]:
    if isinstance(condition, Tensor):
        rows = _checked(field, condition)
    elif condition is None:
        rows = [[_UNNAMED] * len(field.vocabularies)]
    else:
        several = isinstance(condition, Sequence) and not isinstance(condition, str)
        texts = [str(text) for text in (condition if several else [condition])]
        meanings = _meanings(field)
        rows = [_parse(field, text, meanings) for text in texts]
    if not rows:
        raise UserError("The list of conditions is empty: give at least one.")
    return rows


def _checked(field: Field, labels: Tensor) -> list[list[int]]:
    counts = torch.tensor(field.class_counts)
    rows = labels.cpu().reshape(-1, 1) if len(counts) == 1 and labels.ndim < 2 else labels.cpu()
    rows = torch.atleast_2d(rows)
    if rows.is_floating_point() or rows.shape[1:] != counts.shape or ((rows < 0) | (rows >= counts)).any():
        ranges = ", ".join(f"{name} 0 to {len(values) - 1}" for name, values in field.vocabularies.items())
        raise UserError(f"Labels must be integers of shape (N, {len(counts)}): {ranges}.")
    return rows.long().tolist()


def phrases_of(field: Field) -> list[list[str]]:
    """How each value is written: with its attribute's name only where attributes share values."""
    values = [value for vocabulary in field.vocabularies.values() for value in vocabulary]
    shared = len(set(values)) < len(values)
    return [
        [f"{value} {name}" if shared else value for value in vocabulary]
        for name, vocabulary in field.vocabularies.items()
    ]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,]+", unicodedata.normalize("NFC", text)))


_Meanings = dict[tuple[str, ...], set[tuple[int, int]]]  # words -> each (attribute, label) they can mean


def _meanings(field: Field) -> _Meanings:
    exact: _Meanings = {}
    caseless: _Meanings = {}
    for attribute, (name, vocabulary) in enumerate(field.vocabularies.items()):
        for label, value in enumerate(vocabulary):
            for form in (value, f"{value} {name}", f"{name}={value}"):
                exact.setdefault(_words(form), set()).add((attribute, label))
                caseless.setdefault(_words(form.casefold()), set()).add((attribute, label))
    return caseless | exact


def _parse(field: Field, text: str, meanings: _Meanings) -> list[int]:
    names = list(field.vocabularies)
    row = [_UNNAMED] * len(names)
    words = _words(text)
    while words:
        length, options = _longest_phrase(words, meanings)
        if len(options) != 1:
            known = [phrase for phrases in phrases_of(field) for phrase in phrases]
            problem = "is ambiguous" if options else "is not a word that this model knows"
            raise UserError(f"In the condition '{text}', '{words[0]}' {problem}. {suggest(words[0], known)}")
        ((attribute, label),) = options
        if row[attribute] not in (_UNNAMED, label):
            raise UserError(f"The condition '{text}' gives '{names[attribute]}' two values: keep one.")
        row[attribute], words = label, words[length:]
    return row


def _longest_phrase(words: tuple[str, ...], meanings: _Meanings) -> tuple[int, set[tuple[int, int]]]:
    for length in range(len(words), 0, -1):
        for phrase in (words[:length], tuple(word.casefold() for word in words[:length])):
            if phrase in meanings:
                return length, meanings[phrase]
    return 0, set()
