"""A table of spells at borrowed grounds, as a spreadsheet saves it."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import get_args

import polars as pl

from formbook.data.matches import place
from formbook.data.readers import DateOrder, Header, Sheet, cells, read_sheet
from formbook.data.readers.dates import parse_date, read_dates
from formbook.errors import log
from formbook.pools.policy_format import MAX_KM, Spell

_NEEDED = {
    "team": ("team", "club"),
    "first": ("first", "from", "start", "first_home_match"),
    "last": ("last", "to", "end", "last_home_match"),
    "km": ("km", "distance", "distance_km", "km_straight_line"),
}
_KM = cells.Number("is not a distance in kilometres. Write it like 43.", 0, MAX_KM)
_DOUBTFUL = {
    **dict.fromkeys(("confirmed", "place confirmed"), False),
    **dict.fromkeys(("doubtful", "uncertain", "unconfirmed"), True),
}


def read_spells(path: Path, dates: DateOrder | None = None) -> list[Spell]:
    """The clubs are as the file spells them. A row with neither date is reported and left out."""

    def is_header(header: Header) -> bool:
        return all(header.find(*titles) for titles in _NEEDED.values())

    sheet = read_sheet(path, is_header, "Spells need the columns team, first, last and km.")
    sheet.note_overruns()
    table = _columns(sheet, dates)
    undated = pl.col("first").is_null() & pl.col("last").is_null()
    for name in _NEEDED:
        sheet.note_where(table, pl.col(name).is_null() & ~undated, f"{name} is empty. Fill it in.")
    sheet.refuse_faults()
    spells = []
    for line, row in zip(sheet.lines, table.iter_rows(named=True), strict=True):
        source = place({"source": sheet.name, "line": line})
        given = {name: value for name, value in row.items() if value is not None}
        if row["first"]:
            spells.append(
                Spell(source, except_on=_days(given.pop("except_on", ""), dates), **given)
            )
        else:
            log.warning("%s has no dates, and is left out.", source)
    return spells


def _columns(sheet: Sheet, dates: DateOrder | None) -> pl.DataFrame:
    team, first, last, km = (str(sheet.header.find(*titles)) for titles in _NEEDED.values())
    columns = {
        "team": sheet.parse(team, cells.proper_name),
        "first": read_dates(sheet, first, dates),
        "last": read_dates(sheet, last, dates),
        "km": sheet.parse(km, _KM, pl.Float64()),
    }
    if title := sheet.header.find("doubtful", "status"):
        parser = _status if title == "status" else cells.boolean
        columns["doubtful"] = sheet.parse(title, parser, pl.Boolean())
    columns["exempt"] = sheet.optional(["exempt"], cells.boolean, pl.Boolean())
    columns["except_on"] = sheet.optional(["except_on", "except"], lambda t: _days(t, dates) and t)
    return pl.DataFrame(columns)


def _status(text: str) -> bool:
    if text.casefold() not in _DOUBTFUL:
        raise ValueError("is not known. Write confirmed or doubtful.")
    return _DOUBTFUL[text.casefold()]


def _days(text: str, order: DateOrder | None) -> tuple[date, ...]:
    """Dates with commas or spaces between. Without an `order`, each must have only one reading."""
    days = []
    for part in filter(None, re.split(r"\s*[,;]\s*|(?<=\d)\s+(?=\d)", text)):
        readings: set[date | None] = set()
        for each in [order] if order else get_args(DateOrder):
            with suppress(ValueError):
                readings.add(parse_date(part, each))
        if len(readings) != 1 or not (day := readings.pop()):
            raise ValueError("is not a clear list of dates. Write it like 2027-03-06 2027-04-10.")
        days.append(day)
    return tuple(days)
