"""Dates in any usual spelling, with the order of day and month settled for a whole column."""

import re
from datetime import date, datetime, timedelta
from typing import Literal, TypeAlias

import polars as pl

from formbook.data.readers.cells import tidy
from formbook.data.readers.sheet import Sheet
from formbook.errors import FormbookError

DateOrder: TypeAlias = Literal["day-first", "month-first"]

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? )?"
_TIME = r"(?:(?:,? |T)\d\d?[:.]\d\d.*|\.)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]?(\d\d)[-/. ]?(\d\d)" + _TIME)
_YEAR_FIRST_SHORT = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)" + _TIME)
_YEAR_LAST = re.compile(_WEEKDAY + r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)" + _TIME, re.I)
_SHORT_WITH_HYPHENS = re.compile(r"\d\d-\d\d-\d\d\b")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_SERIAL_ORIGIN = date(1899, 12, 30)  # day 0 of a spreadsheet's calendar
_UNDATED = {"tbd", "tba", "tbc", "?"}
FIRST_YEAR, LAST_YEAR = 1800, 2199
OUT_OF_YEARS = f"is not in the years {FIRST_YEAR} to {LAST_YEAR}. Correct it."


def read_dates(
    sheet: Sheet, title: str, order: DateOrder | None = None, *, usual: DateOrder | None = None
) -> pl.Series:
    """A column of dates, as written: times and time zones are ignored.

    Whether 07/01/2027 is in January is settled by `order`, else by the column's other dates,
    else by the source's `usual` order. When none of them tells, the sheet is refused.
    """
    if order not in (None, "day-first", "month-first"):
        raise FormbookError(f'The order of dates is "day-first" or "month-first", not "{order}".')
    cells = sheet.column(title)
    iso = cells.str.to_date("%Y-%m-%d", strict=False)
    plausible = iso.is_between(date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31))
    if plausible.sum() == cells.count():
        return iso
    order = order or _settle_order(sheet, cells, usual)
    return sheet.parse(title, lambda text: parse_date(text, order), pl.Date())


def parse_date(text: str, order: DateOrder) -> date | None:
    """One date. A two-digit year is at most five years ahead."""
    if text.casefold() in _UNDATED:
        return None
    reading = ""
    try:
        if found := _YEAR_FIRST.fullmatch(text) or _YEAR_FIRST_SHORT.fullmatch(text):
            day = date(*map(int, found.groups()))
        elif found := _YEAR_LAST.fullmatch(text):
            reading = f" when read {order}"
            first, second, year = map(int, found.groups())
            month, day_of_month = (second, first) if order == "day-first" else (first, second)
            day = date(year if len(found[3]) == 4 else _in_century(year), month, day_of_month)
        elif found := _SERIAL.fullmatch(text):
            day = _SERIAL_ORIGIN + timedelta(days=int(found[1]))
        else:
            day = _spelled_out(text)
        if FIRST_YEAR <= day.year <= LAST_YEAR:
            return day
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"is not a full date{reading}. Write it like 2027-01-31.")


def _in_century(year: int) -> int:
    latest = date.today().year + 5
    return latest - (latest - year) % 100


def _spelled_out(text: str) -> date:
    from dateutil import parser

    # The parser fills a missing part from its default, so two defaults expose one.
    one, other = (
        parser.parse(text, default=default, dayfirst=True, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other or not re.search("jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec", text, re.I):
        raise ValueError(text)
    return one if str(one.year) in text else one.replace(year=_in_century(one.year))


def _settle_order(sheet: Sheet, cells: pl.Series, usual: DateOrder | None) -> DateOrder:
    pairs = {
        cell: (int(found[1]), int(found[2]))
        for cell in cells.drop_nulls().unique(maintain_order=True).to_list()
        if (found := _YEAR_LAST.fullmatch(tidy(cell)))
    }
    # 26-01-02 may even have the year first, so it settles nothing.
    short = {cell for cell in pairs if _SHORT_WITH_HYPHENS.match(cell.strip())}
    lead = sum((a > 12) - (b > 12) for cell, (a, b) in pairs.items() if usual or cell not in short)
    if lead:
        return "day-first" if lead > 0 else "month-first"
    unclear = next(
        (c for c, (a, b) in pairs.items() if c in short or (a != b and max(a, b) <= 12)), None
    )
    if usual or unclear is None:
        return usual or "day-first"
    raise FormbookError(
        f'{sheet.name}, row {sheet.lines.filter(cells == unclear)[0]}: {cells.name} "{unclear}" '
        "does not show which part is the day and which the month. "
        "Give --dates day-first or --dates month-first, "
        "or write dates like 2027-01-31."
    )
