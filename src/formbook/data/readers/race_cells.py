"""Parsers of the cells of race files. Each gives a value, or a ValueError with the mend."""

import re

from formbook.data.readers.cells import Number

MAX_FIELD = 2_000

_STATUSES = {
    "finished": r"finish(ed|er)?|fin|ok|ranked|classified|q|\+\d+ laps?",
    "lapped": r"lap(ped)?|otl",
    "eliminated": r"dnq\d?|nq|did not qualify|not qualified|eliminated|mc|(missed )?cut",
    "dnf": r"dnf ?\d?|dns ?2|did not finish.*|ret(ired)?|ab|wd|withdrawn?|abandon(ed)?"
    r"|accident|collision|crash(ed)?|engine|fell|mechanical",
    "dsq": r"(dsq|dq|dqb) ?\d?|disq(ualified)?.*",
    "dns": r"dns ?1?|nps|did not start.*|not permitted to start.*",
    "unranked": r"unranked|nc|not (ranked|classified)|unclassified",
}
_SEXES = {
    "M": r"m|male|m[ae]n('?s)?|h|herren",
    "W": r"w|l|f|d|female|wom[ae]n('?s)?|ladies'?|damen",
    "Mixed": r"x|mix(ed)?",
}
_PLACE = re.compile(r"(?:[=T] ?)?(\d{1,5})(?:[.,]0*|=|st|nd|rd|th)?", re.IGNORECASE)
_CLOCK = re.compile(r"\+?(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d+)?)")

bib = Number("is not a start number. Write a whole number, or leave it empty.", 0, 1e6, whole=True)
leg = Number("is not a leg. Write a whole number from 1.", 0, 99, whole=True)


def status(text: str) -> str:
    for name, pattern in _STATUSES.items():
        if re.fullmatch(pattern, text.rstrip("."), re.IGNORECASE):
            return name
    raise ValueError("is not a status. Write DNF, DNS, DSQ, DNQ or LAP, or leave it empty.")


def place(text: str) -> int | None:
    """`3`, `3.`, `=3` or `3rd`. A status in its stead is no place."""
    if (found := _PLACE.fullmatch(text)) and int(found[1]):
        return int(found[1])
    try:
        status(text)
    except ValueError:
        raise ValueError("is not a place. Write a whole number from 1, or DNF.") from None
    return None


def sex(text: str) -> str:
    for name, pattern in _SEXES.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return name
    raise ValueError("is not a sex. Write M, W or Mixed.")


def sex_in(title: str) -> str | None:
    """The sex that a race's title names."""
    found = re.search(r"\b(?:mixed|(?:wo)?men|ladies)(?=s?\b)", title, re.IGNORECASE)
    return sex(found[0]) if found else None


def seconds(text: str) -> float:
    """`1:02:03.4`, `+12.5` or `47,66`."""
    if not (found := _CLOCK.fullmatch(text)):
        raise ValueError("is not a time. Write it like 1:23.45, or leave it empty.")
    hours, minutes, rest = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(3600 * hours + 60 * minutes + rest, 4)


def finish_time(text: str) -> float | None:
    """None for a gap to the winner, and for a word such as `DNF` or `Lapped`."""
    return None if text.startswith("+") or text[0].isalpha() else seconds(text)


def metres(text: str) -> float:
    """The number in `1278 m.` or `Large Hill HS142`. In `1,634` the mark is of thousands."""
    whole = re.sub(r"(?<![\d.,])([1-9])[.,' ](\d{3})(?![\deE])", r"\1\2", text)
    found = re.search(r"\d+(\.\d+)?([eE]\+?0?\d)?", whole.replace(",", "."))
    if not found or text.startswith("#"):
        raise ValueError("is not a number of metres.")
    return float(found[0])


def label(text: str) -> str:
    """An id or a counter, which a spreadsheet may have turned into `12.0`."""
    return text.removesuffix(".0")
