"""The one reader of tables: delimited text, Excel workbooks, JSON, JSON Lines and Parquet."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator

from genexp.data.io.files import File, Unreadable, reading, suffix_of, text_encoding
from genexp.data.released import as_format_1

if TYPE_CHECKING:
    from pandas import DataFrame

DELIMITERS = ",;\t| "
WORKBOOKS, OTHER_WORKBOOKS = {".xlsx", ".xlsm"}, {".xls", ".xlsb", ".ods", ".numbers"}
JSON = {".json", ".jsonl", ".ndjson"}
BINARY_TABLES = WORKBOOKS | OTHER_WORKBOOKS | {".parquet"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat"} | JSON | BINARY_TABLES
CURE = "Save it as 'CSV UTF-8', or name its code page, as in data.encoding=cp1252, gbk or cp932"


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        raise ValueError("Python knows no such encoding; some are cp1252, gbk, cp950 and cp932") from None
    return encoding


Encoding = Annotated[str, AfterValidator(_known)]


class Grid(NamedTuple):
    """One way to take a file as a table. It may have titles, blank rows and a header above its body."""

    rows: Callable[[], Iterator[list[str]]]  # of stripped cells, and of any length
    body: Callable[[int, int], "DataFrame"]  # from a row on, in a number of columns; numbers as numbers
    delimiter: str = ""
    has_header: bool = False  # true where the format itself says that the first row is one


def grids(file: File | Path, encoding: str | None = None) -> list[Grid]:
    """One for each delimiter that occurs, or each sheet. The caller knows which of them makes sense."""
    suffix = suffix_of(file)
    if suffix in OTHER_WORKBOOKS:
        raise Unreadable(file, f"{suffix} is not read. Save it as .xlsx or as 'CSV UTF-8'")
    with reading(file) as stream:
        content = stream.read()
        if suffix in WORKBOOKS:
            import pandas as pd

            sheets = pd.read_excel(BytesIO(content), None, header=None, dtype=object, na_filter=False)
            return [_of_frame(sheet, has_header=False) for sheet in sheets.values()]
        if suffix == ".parquet":
            import pandas as pd

            frame = pd.read_parquet(BytesIO(content))
            return [_of_frame(frame.reset_index(drop=not frame.index.name), has_header=True)]
        text = _decoded(content, encoding, file)
        if suffix in JSON:
            return [_of_json(text, lines=suffix != ".json")]
    content = text.encode()
    return [
        Grid(partial(_rows, content, delimiter, file), partial(_body, content, delimiter, file), delimiter)
        for delimiter in DELIMITERS
        if delimiter in text or delimiter == ","
    ]


def as_text(value: Any) -> str:
    """A cell as a person would have typed it. A list becomes tags, with bars between them."""
    if isinstance(value, list | np.ndarray):
        return "|".join(map(as_text, value))
    text = "" if value is None else str(value).strip()
    return "" if text in ("nan", "NaT", "<NA>") else text


def _decoded(content: bytes, encoding: str | None, file: File | Path) -> str:
    try:
        text = content.decode(name := text_encoding(content, encoding))
    except UnicodeError:
        raise Unreadable(file, f"it is not {name.removesuffix('-sig').upper()} text. {CURE}") from None
    # A few Chinese words in GBK happen to be UTF-8 too, of nothing but accented letters.
    if not (encoding or text.isascii() or as_format_1() or content.startswith(codecs.BOM_UTF8)):
        words = {word for word in set(re.findall(r"[^\W\d_]+", text)) if not word.isascii()}
        if name == "utf-8-sig" and len(words) > 1 and all(re.fullmatch("[\xa0-\u036f]+", w) for w in words):
            word = min(words)
            other = word.encode().decode("gbk", "replace")
            raise Unreadable(file, f"'{word}' may be '{other}'. Set data.encoding=utf-8 or data.encoding=gbk")
    return text


def _rows(content: bytes, delimiter: str, file: File | Path) -> Iterator[list[str]]:
    lines = TextIOWrapper(BytesIO(content), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            yield cells[:-1] if delimiter == " " and cells[-1:] == [""] else cells
    except csv.Error as error:
        raise Unreadable(file, f"line {reader.line_num}: {error}. Close any quote that is open") from error


def _body(content: bytes, delimiter: str, file: File | Path, start: int, width: int) -> "DataFrame":
    import pandas as pd

    try:
        return pd.read_csv(
            TextIOWrapper(BytesIO(content), "utf-8"),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            skiprows=start,
            skipinitialspace=True,
            skip_blank_lines=False,  # so that a message can name a row
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise Unreadable(file, str(error).rpartition("error: ")[2].strip()) from error


def _of_frame(frame: "DataFrame", has_header: bool) -> Grid:
    def rows() -> Iterator[list[str]]:
        cells = chain([frame.columns] * has_header, frame.itertuples(index=False, name=None))
        return ([as_text(cell) for cell in row] for row in cells)

    def body(start: int, width: int) -> "DataFrame":
        return frame.iloc[start - has_header :].set_axis(range(frame.shape[1]), axis=1).infer_objects()

    return Grid(rows, body, "", has_header)


def _of_json(text: str, lines: bool) -> Grid:
    """Records, lists of cells, or a mapping from a file's name to either; perhaps under one key."""
    import pandas as pd

    records = [] if lines else json.loads(text)
    for number, line in enumerate(re.split("\r\n?|\n", text) if lines else (), 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not one JSON record ({error.msg})") from None
    if isinstance(records, dict) and len(records) == 1:  # StyleGAN's "labels"
        records = next(iter(records.values())) or []
    if isinstance(records, dict):
        records = [{"file": k, **v} if isinstance(v, dict) else [k, v] for k, v in records.items()]
    return _of_frame(pd.DataFrame(records, dtype=object), any(isinstance(row, dict) for row in records[:1]))
