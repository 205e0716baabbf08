"""Words on sheets of pictures."""

import math
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from genexp.evaluation.media import GAP, opaque

FONT_SIZE, LINE_HEIGHT, MOST_LINES, MOST_LETTERS = 10, 12, 2, 24
FIRST_CJK = "\u2e80"
CJK_FONTS = ("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "msyh.ttc", "Hiragino Sans GB.ttc")


def captioned(images: Sequence[Image.Image], texts: Sequence[str]) -> list[Image.Image]:
    """Each image above its text, in cells of one size."""
    wrap = textwrap.TextWrapper(max(12, images[0].width // 6), max_lines=MOST_LINES, placeholder="…").wrap
    wrapped = {text: [line for part in text.split("\n", 1) for line in wrap(part)] for text in texts}
    lines = {line: _written(line) for each in wrapped.values() for line in each}
    width = max([images[0].width, *(line.width for line in lines.values())])
    size = width, images[0].height + LINE_HEIGHT * max(map(len, wrapped.values()))
    cells = []
    for image, text in zip(images, texts, strict=True):
        cells.append(cell := Image.new(image.mode, size, "white"))
        cell.paste(image, ((width - image.width) // 2, 0))
        for number, line in enumerate(wrapped[text]):
            cell.paste(lines[line], ((width - lines[line].width) // 2, image.height + number * LINE_HEIGHT))
    return cells


def headed(sheet: Image.Image, columns: Sequence[str], rows: Sequence[str]) -> Image.Image:
    """A sheet with a heading above each column, and before each row if `rows` has any."""
    above, before = ([_written(_shortened(text)) for text in texts] for texts in (columns, rows))
    pitch = (sheet.width - GAP) // len(columns)
    if max(text.width for text in above) > pitch:
        above = [text.rotate(90, expand=True) for text in above]
    top, left = max(text.height for text in above), max((text.width for text in before), default=0)
    whole = Image.new(opaque(sheet).mode, (left + sheet.width, top + sheet.height), "white")
    whole.paste(opaque(sheet), (left, top))
    for number, text in enumerate(above):
        whole.paste(text, (left + number * pitch + (GAP + pitch - text.width) // 2, top - text.height))
    for number, text in enumerate(before):
        middle = (number + 0.5) * sheet.height / len(rows)
        whole.paste(text, (left - text.width, top + round(middle - LINE_HEIGHT / 2)))
    return whole


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_LETTERS else text[: MOST_LETTERS - 1] + "…"


def _written(text: str) -> Image.Image:
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    font = _font(max(text, default="") >= FIRST_CJK)
    image = Image.new("L", (math.ceil(font.getlength(text)) + 2, LINE_HEIGHT), "white")
    ImageDraw.Draw(image).text((1, LINE_HEIGHT / 2), text, "black", font, anchor="lm")
    return image


@cache
def _font(for_cjk: bool) -> ImageFont.FreeTypeFont:
    for name in CJK_FONTS if for_cjk else ():
        with suppress(OSError):  # each system has its own
            return ImageFont.truetype(name, FONT_SIZE)
    matplotlib = find_spec("matplotlib")  # for its font, without the wait for its import
    assert matplotlib and matplotlib.origin
    return ImageFont.truetype(Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", FONT_SIZE)
