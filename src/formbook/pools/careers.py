"""Careers that have ended: the shipped list, and the user's `careers.csv` over it."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from formbook.data.athletes import Directory
from formbook.data.home import home
from formbook.data.readers import cells, read_sheet
from formbook.data.readers.dates import read_dates
from formbook.data.readers.limits import check_rows
from formbook.data.shipped import shipped_toml
from formbook.data.spellings import fold
from formbook.errors import did_you_mean, log

FILE = "careers.csv"
MAX_CAREERS = 10_000

_FAREWELL = timedelta(days=30)  # a result later than this after the end is a comeback


class Ending(NamedTuple):
    date: date
    confirmed: bool


def endings(
    pool: str | None, directory: Directory, careers: pl.DataFrame, today: date
) -> dict[str, Ending]:
    """By athlete, the ends that were known before today and that no later start has undone."""
    found: dict[str, Ending] = {}
    for status, names in shipped_toml("careers").get(pool or "", {}).items():
        for name, day in names.items():
            found |= {
                a.name: Ending(day, status == "confirmed") for a in directory.candidates(name)
            }
    for name, ending in _own(pool, directory):
        found[name] = ending
    last = dict(careers.select("athlete", "last").rows())
    return {
        name: ending
        for name, ending in found.items()
        if ending.date < today and last.get(name, date.min) <= ending.date + _FAREWELL
    }


def _own(pool: str | None, directory: Directory) -> Iterator[tuple[str, Ending]]:
    """A row with no date says that the career goes on."""
    if not (path := home() / FILE).is_file():
        return
    wanted = "It needs the columns athlete and date, and may have sport and confirmed."
    sheet = read_sheet(path, lambda header: header.has("athlete", "date"), wanted)
    check_rows(sheet.name, len(sheet.lines), MAX_CAREERS, "careers")
    columns = (
        sheet.text("athlete"),
        sheet.optional(["sport", "pool"]),
        read_dates(sheet, "date", None),
        sheet.optional(["confirmed"], cells.boolean, pl.Boolean()),
    )
    sheet.refuse_faults()
    for name, sport, day, confirmed in zip(*columns, strict=True):
        if not name or (sport and fold(sport) != fold(pool or "")):
            continue
        athletes = directory.candidates(name)
        if len(athletes) == 1:
            yield athletes[0].name, Ending(day or date.max, confirmed is not False)
        elif (hint := did_you_mean(name, directory.athletes)) or sport or athletes:
            log.warning(
                '%s: "%s" names %d athletes of %s.%s', path, name, len(athletes), pool, hint
            )
