"""Parsers of one cell's text. Each gives a value, or a ValueError that says how to mend it."""

import math
import re
import sys
import unicodedata
from dataclasses import dataclass
from typing import cast

import polars as pl

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\u2013", "\u2014"})

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_ESCAPED_FORMULA = re.compile(r"^'(?='*[=+\-@])")
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# No name is spelled like this, but other alphabets come to it when they are read as Western.
_GARBLED = re.compile(
    r"[¢£¥©³¶¹¼¿Ÿ\ufffd][^\W\d]|[^\W\d][¢£¥©³¶¹¼¿Ÿ\ufffd]"
    r"|[À-ÖØ-öø-ÿ]{4}|þ\b|eþi|ýþ|aþý|zeò|ø[íì]|iæ\b"
)
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "prawda"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "fałsz"], False)


def tidy(text: str) -> str:
    """Text without stray spaces, invisible marks, or the apostrophe that disarms a formula."""
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = " ".join(text.split())
    return _ESCAPED_FORMULA.sub("", text) if text.startswith("'") else text


def one_spelling(labels: pl.Series) -> pl.Series:
    """Labels that differ only in case, letter width or a final stop, spelled as the first."""
    first: dict[str, str] = {}
    spelled = {
        label: first.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        for label in labels.drop_nulls().unique(maintain_order=True)
    }
    return labels.replace(spelled) if len(first) < len(spelled) else labels


@dataclass(frozen=True)
class Number:
    """A parser of numbers in a range, with a decimal point or comma and no thousands separator."""

    mend: str
    low: float = -sys.float_info.max
    high: float = sys.float_info.max
    whole: bool = False

    def __call__(self, text: str) -> float:
        plain = unicodedata.normalize("NFKC", text).replace(",", ".").replace("\u2212", "-")
        value = float(plain) if _DECIMAL.fullmatch(plain) else math.nan
        if not self.low <= value <= self.high or (self.whole and not value.is_integer()):
            raise ValueError(self.mend)
        return int(value) if self.whole else value

    def in_bulk(self, cells: pl.Series) -> pl.Series | None:
        """A whole column at once, if every cell is a plain number in range."""
        values = cells.cast(pl.Int32 if self.whole else pl.Float64, strict=False)
        if self.whole and values.count() < cells.count():  # such as 2.0
            values = cells.cast(pl.Float64, strict=False)
        if values.count() < cells.count() or not math.isfinite(values.sum()):
            return None
        ends = [cast(float, end) for end in (values.min(), values.max()) if end is not None]
        in_range = all(self.low <= end <= self.high for end in ends)
        fractions = self.whole and not values.equals(values.cast(pl.Int64, strict=False))
        return values if in_range and not fractions else None


class Odds(Number):
    """A parser of decimal odds, which also reads 11/2, 11-2, evens, +550 and -200."""

    def __call__(self, text: str) -> float:
        if fraction := re.fullmatch(r"([1-9]\d{0,3}) ?[-/\u2044] ?([1-9]\d{0,3})", text):
            return 1 + int(fraction[1]) / int(fraction[2])
        if line := re.fullmatch(r"([-+\u2013\u2212])([1-9]\d{2,6})(?:\.0)?", text):
            return 1 + (int(line[2]) / 100 if line[1] == "+" else 100 / int(line[2]))
        return 2.0 if text.casefold() in ("evens", "even", "evs", "ev") else super().__call__(text)

    def in_bulk(self, cells: pl.Series) -> pl.Series | None:
        return None if cells.str.starts_with("+").any() else super().in_bulk(cells)


number = Number("is not a number. Write it like 1.25, or leave it empty.")
count = Number("is not a whole number from 0 to 999. Correct it.", 0, 999, whole=True)


def are_garbled(names: pl.Series) -> bool:
    """Whether more than a stray few of the names are."""
    distinct = names.drop_nulls().unique().to_list()
    return 20 * sum(bool(_GARBLED.search(name)) for name in distinct) > max(len(distinct), 20)


def proper_name(text: str) -> str:
    if _GARBLED.search(text):
        raise ValueError("has garbled letters. Give --encoding, or save it as CSV (UTF-8).")
    return text


def boolean(text: str) -> bool:
    """True or false, yes or no, 1 or 0."""
    if text.casefold() not in _TRUTH:
        raise ValueError("is neither true nor false. Write TRUE or FALSE, or leave it empty.")
    return _TRUTH[text.casefold()]


def unambiguous(text: str) -> str:
    """A number's text, unless its one separator could mark either thousands or decimals."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError("could be thousands or decimals. Write it like 1530 or 1.53.")
    return text


def season_label(text: str) -> str:
    """`2012/2013`, `2012-13` and `12/13` as `2012/13`, and any other label as it is."""
    if found := re.fullmatch(r"(\d{4}) ?[-/\u2013] ?(?:\d\d)?(\d\d)", text):
        return f"{found[1]}/{found[2]}"
    found = re.fullmatch(r"(\d\d) ?[-/\u2013] ?(\d\d)", text)
    if found and (int(found[1]) + 1) % 100 == int(found[2]):
        return f"{19 if int(found[1]) > 50 else 20}{found[1]}/{found[2]}"
    return text.removesuffix(".0")
