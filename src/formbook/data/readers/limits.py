"""Limits on the size of a table, checked before it is loaded."""

import re

from formbook.errors import FormbookError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_TEAMS = 10_000  # in one file
MAX_LINES = 50_000  # of a text with no header, which is read a line at a time
MAX_TEXT = 2_000  # characters in a cell that is read, a typed score or a TOML string

TOO_LONG = f"is longer than {MAX_TEXT:,} characters. Shorten it."

_LONG_LINE = re.compile(rf"(?m)^.{{{MAX_TEXT + 1}}}")
_FILLED = rb'<(?:\w+:)?c r="([A-Z]{1,3})%b"[^<>/]*>'
_COLUMN = re.compile(_FILLED % rb"\d+")
_LAST_ROW = re.compile(rb"(?s).*" + _FILLED % rb"(\d{1,9})")


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise FormbookError(
            f"{name}: {rows:,} rows of {columns:,} columns are past the limit of {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Delete stray cells and unused columns, or split the file."
        )


def check_teams(name: object, teams: int) -> None:
    if teams > MAX_TEAMS:
        raise FormbookError(
            f"{name}: names {teams:,} teams, and the limit is {MAX_TEAMS:,}. "
            "Check that the team columns hold teams, or split the file."
        )


def check_rows(name: str, rows: int, limit: int, what: str) -> None:
    """For the kinds of table that are read a row at a time."""
    if rows > limit:
        raise FormbookError(
            f"{name}: has {rows:,} rows of {what}, and the limit is {limit:,}. "
            "Delete those that are not needed."
        )


def excess_of_lines(text: str) -> str | None:
    """Why a text is too large to be read a line at a time, if it is."""
    if (count := text.count("\n")) > MAX_LINES:
        return f"has {count:,} lines, and the limit without a header is {MAX_LINES:,}. Split it."
    if found := _LONG_LINE.search(text):
        number = text.count("\n", 0, found.start()) + 1
        return f"line {number} {TOO_LONG}"
    return None


def check_worksheet(name: str, xml: bytes) -> None:
    """An xlsx sheet is loaded as a rectangle, so one cell in a far corner can take gigabytes."""
    if last := _LAST_ROW.match(xml):
        letters = max({*_COLUMN.findall(xml)}, key=lambda each: (len(each), each))
        columns = sum(26**k * (code - ord("@")) for k, code in enumerate(letters[::-1]))
        check_shape(name, int(last[2]), columns)
