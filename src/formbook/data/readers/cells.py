"""Parsers of one cell's text. Each gives a value, or a ValueError that says how to mend it."""

import math
import re
import unicodedata

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\u2013", "\u2014"})

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_ESCAPED_FORMULA = re.compile(r"^'(?='*[=+\-@])")
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "prawda"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "fałsz"], False)


def tidy(text: str) -> str:
    """Text without stray spaces, invisible marks, or the apostrophe that disarms a formula."""
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = " ".join(text.split())
    return _ESCAPED_FORMULA.sub("", text) if text.startswith("'") else text


def number(text: str) -> float:
    """A number with a decimal point or a decimal comma, and no thousands separator."""
    try:
        value = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise ValueError("is not a number. Write it like 1.25, or leave it empty.")
    return value


def count(text: str) -> int:
    """A count of goals, shots or cards, also when a spreadsheet wrote it `2.0`."""
    if not re.fullmatch(r"\+?\d{1,3}([.,]0{1,2})?", text):
        raise ValueError("is not a whole number from 0 to 999. Correct it, or leave it empty.")
    return int(number(text))


def boolean(text: str) -> bool:
    """True or false, yes or no, 1 or 0."""
    if text.casefold() not in _TRUTH:
        raise ValueError("is neither true nor false. Write TRUE or FALSE, or leave it empty.")
    return _TRUTH[text.casefold()]
