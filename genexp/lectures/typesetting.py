"""A claim's text as HTML: formulas become MathML, which browsers draw with no script and no download."""

import html
import re
from collections.abc import Callable
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

INLINE_FORMULA = re.compile(r"\\\((.+?)\\\)", re.DOTALL)
QUOTED_SCORE = re.compile(r"\{\{(?P<arm>\w+)\.(?P<score>[^{}:\s]+)(?P<percent>:%)?\}\}")
# \href, \style and \class would put a file's links and CSS into the page.
DROPPED_ATTRIBUTES = ("href", "style", "class", "id", "src")
FUNCTIONS = ("log", "ln", "exp", "sin", "cos", "tanh")


def mathml(latex: str, display: bool = False) -> Markup:
    try:
        root = convert_to_element(latex)
    except Exception as error:  # the library's errors share no base class
        raise ValueError(f"the formula {latex} is not valid LaTeX ({type(error).__name__})") from None
    for element in root.iter():
        # The library keeps entities in its text, and its own serialiser escapes nothing.
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mi" and re.match(r"\\[a-zA-Z]", element.text or ""):
            raise ValueError(f"the formula {latex} has the unknown command {element.text}")
        for name in DROPPED_ATTRIBUTES:
            element.attrib.pop(name, None)
        if element.tag == "mi" and element.text in FUNCTIONS:  # or "log D" reads as one word
            element.tag, element.attrib = "mo", {"lspace": "0.15em", "rspace": "0.15em"}
        elif element.text == "~":  # the library's \sim, which a browser would not space as a relation
            element.tag, element.text = "mo", "\N{TILDE OPERATOR}"
    root.attrib = {"displaystyle": "true"} if display else {}
    return Markup(tostring(root, encoding="unicode"))


def prose(text: str) -> Markup:
    r"""Plain text, with LaTeX between \( and \)."""
    pieces = INLINE_FORMULA.split(text)
    return Markup().join(mathml(piece) if place % 2 else escape(piece) for place, piece in enumerate(pieces))


def with_scores(text: str, mean_of: Callable[[str, str], float | None]) -> str:
    """Fills in each {{ARM.SCORE}}, and each {{ARM.SCORE:%}} as a percentage."""

    def filled(match: re.Match[str]) -> str:
        mean = mean_of(match["arm"], match["score"])
        if mean is None:
            return "(not measured)"
        return f"{mean:.0%}" if match["percent"] else number(mean)

    return QUOTED_SCORE.sub(filled, text)


def number(value: float, digits: int = 3) -> str:
    text = f"{value:,.1f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    if exponent:
        raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        mantissa += f"\N{MULTIPLICATION SIGN}10{raised}"
    return mantissa.replace("-", "\N{MINUS SIGN}")
