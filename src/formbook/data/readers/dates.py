"""Dates in any usual spelling, with the order of day and month settled for a whole column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal, TypeAlias, cast

import polars as pl

from formbook.data.readers.cells import tidy
from formbook.data.readers.limits import MAX_TEXT
from formbook.data.readers.sheet import Sheet, header_key
from formbook.errors import FormbookError

DateOrder: TypeAlias = Literal["day-first", "month-first"]

_MONTH_NAMES = [
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada "
    "grudnia",
]
MONTHS = {
    header_key(name)[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, 5, None)
    if name[:length] != "jui"
} | {"mrz": 3, "mrt": 3, "janner": 1, "augusti": 8}
WEEKDAYS = {
    name: number
    for names in (
        "mon tue wed thu fri sat sun",
        "mo di mi do fr sa so",
        "lun mar mie jue vie sab dom",
    )
    for number, name in enumerate(names.split())
}

_WORD = re.compile(r"[^\W\d_]+")
# Brackets, a weekday before a date in figures, and a word after one.
_ANNOTATION = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\*+$|^[^\W\d][^\d]{1,14}(?=\d+[-/.] ?\d\d?[-/.] ?\d)"
    r"|(?<=[-/.]\d\d),? [^\W\d]+\.?$|(?<=[-/.]\d{4}),? [^\W\d]+\.?$"
)
_CLOCK = re.compile(
    r"\d\d?(?:[:h]\d\d[:.\d]*(?: ?[-+]\d\d:?\d\d)?| ?[ap]m\b)|(?<=\d{4}),? \d\d?\.\d\d", re.I
)
_TIME = r"(?:(?:,? | - | at |T)\d\d?[:.h]\d\d.*|\.)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]?(\d\d)[-/. ]?(\d\d)" + _TIME)
_YEAR_FIRST_SHORT = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)" + _TIME)
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)" + _TIME, re.I)
_SHORT_WITH_HYPHENS = re.compile(r"\d\d-\d\d-\d\d\b")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_SERIAL_ORIGIN = date(1899, 12, 30)  # day 0 of a spreadsheet's calendar
_UNDATED = {"tbd", "tba", "tbc", "?", "postponed"}
EARLIEST_ZONE = timedelta(hours=14)
FIRST_YEAR, LAST_YEAR = 1800, 2199
OUT_OF_YEARS = f"is not in the years {FIRST_YEAR} to {LAST_YEAR}. Correct it."


def latest_today() -> date:
    """The date where it is latest on Earth, 14 hours ahead of UTC."""
    return (datetime.now(UTC) + EARLIEST_ZONE).date()


def read_dates(
    sheet: Sheet,
    title: str,
    order: DateOrder | None = None,
    *,
    usual: DateOrder | None = None,
    padded: bool = False,
) -> pl.Series:
    """A column of dates, as written: times and time zones are ignored.

    Whether 07/01/2027 is in January is settled by `order`, else by the column's other dates
    and weekdays, else by the source's `usual` order. When none of them tells, the sheet is refused.
    A source that is always `padded` with zeros has been saved again if it is not.
    """
    if order not in (None, "day-first", "month-first"):
        raise FormbookError(f'The order of dates is "day-first" or "month-first", not "{order}".')
    cells = sheet.column(title)
    iso = cells.str.to_date("%Y-%m-%d", strict=False)
    plausible = iso.is_between(date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31))
    if plausible.sum() == cells.count():
        return iso
    order = order or _settle_order(sheet, cells, usual, padded)
    return sheet.parse(title, lambda text: parse_date(text, order), pl.Date())


def parse_date(text: str, order: DateOrder) -> date | None:
    """One date. A two-digit year is at most five years ahead."""
    if text.casefold() in _UNDATED:
        return None
    reading, text = "", _bare(text)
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
        elif found := _UNIX_TIME.fullmatch(text):
            day = date(1970, 1, 1) + timedelta(seconds=int(found[1]))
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


def _bare(text: str) -> str:
    if not text.strip("0123456789-/.: "):
        return text
    return _ANNOTATION.sub("", _ANNOTATION.sub("", text).strip()).strip()


def _spelled_out(text: str) -> date:
    """A date with its month's name. That is the last such word, as "mar." may be a Tuesday."""
    text = _CLOCK.sub("", text)
    months = [MONTHS[key] for word in _WORD.findall(text) if (key := header_key(word)) in MONTHS]
    first, second = re.findall(r"\d+", text)
    day, year = (second, first) if len(first) == 4 else (first, second)
    if not months or len(year) not in (2, 4) or re.search(r"\d[-/]\d", text):
        raise ValueError(text)
    return date(int(year) if len(year) == 4 else _in_century(int(year)), months[-1], int(day))


def _order_of_weekdays(cells: Iterable[str]) -> DateOrder | None:
    """The one order in which the dates fall on the weekdays written beside them."""
    named = {
        tidy(cell): WEEKDAYS[key]
        for cell in cells
        for word in _WORD.findall(cell)
        if (key := header_key(word)[:3]) in WEEKDAYS
    }
    fitting: list[DateOrder] = []
    for order in ("day-first", "month-first"):
        with suppress(ValueError):
            days = [parse_date(cell, order) for cell in named]
            if [day and day.weekday() for day in days] == [*named.values()]:
                fitting.append(order)
    return fitting[0] if len(fitting) == 1 else None


def _settle_order(
    sheet: Sheet, cells: pl.Series, usual: DateOrder | None, padded: bool
) -> DateOrder:
    parts = {
        cell: found
        for cell in cells.drop_nulls().unique(maintain_order=True).to_list()
        if (found := _YEAR_LAST.fullmatch(_bare(tidy(cell[:MAX_TEXT]))))
    }
    pairs = {cell: (int(found[1]), int(found[2])) for cell, found in parts.items()}
    # 26-01-02 may even have the year first, so it settles nothing.
    short = {cell for cell in pairs if _SHORT_WITH_HYPHENS.match(parts[cell][0])}
    lead = sum((a > 12) - (b > 12) for cell, (a, b) in pairs.items() if usual or cell not in short)
    if lead:
        return "day-first" if lead > 0 else "month-first"
    if order := _order_of_weekdays(pairs):
        return order
    if usual and padded:
        # Match days do not all fall on the same day of several months.
        firsts, seconds = (len({pair[i] for pair in pairs.values()}) for i in (0, 1))
        likely = {(1, 3): "month-first", (3, 1): "day-first"}.get((min(firsts, 3), min(seconds, 3)))
        if any(len(found[1] + found[2]) < 4 for found in parts.values()):
            usual = cast(DateOrder | None, likely)
        elif likely not in (None, usual):
            usual = None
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
