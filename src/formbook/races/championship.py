"""A championship's programme, from the catalog, a TOML file or a calendar."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
from pydantic import Field

from formbook.data.readers import DateOrder, read_sheet
from formbook.data.sections import Name, Section
from formbook.data.shipped import CATALOG, catalog_name
from formbook.data.sports import recognise
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError

FOLDER = CATALOG / "championships"
MAX_EVENTS = 120

_LARGEST_CALENDAR = 2_000_000  # bytes; a longer file is of results, and is not read twice
_CODED = re.compile(r"\b[CFP]\b(?<!-.)|^Rel$")  # "10 F" is no title to show
_WHOSE = {"M": "Men's ", "W": "Women's ", "Mixed": ""}


class Event(Section):
    date: dt.date
    sex: Literal["M", "W", "Mixed"]
    event: Name
    pool: Name | None = None  # by default, the championship's
    venue: str | None = None
    country: str | None = None
    elevation: float | None = None
    hill_size: float | None = None

    @property
    def title(self) -> str:
        return _WHOSE[self.sex] + self.event


class Championship(Section):
    title: Name
    events: Annotated[tuple[Event, ...], Field(min_length=1, max_length=MAX_EVENTS)]
    pool: Name | None = None
    venue: str | None = None
    country: str | None = None
    quota: Annotated[int, Field(ge=1, le=1000)] | None = None  # by default, each sport's
    unscheduled: tuple[Name, ...] = ()  # medal events whose programme is not known
    caveats: tuple[str, ...] = ()

    def programme(self) -> list[Event]:
        """The events in date order, each with its pool and place."""
        usual = {"pool": self.pool, "venue": self.venue, "country": self.country}
        filled = (
            event.model_copy(update={k: getattr(event, k) or v for k, v in usual.items()})
            for event in self.events
        )
        return sorted(filled, key=lambda event: event.date)


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def entries() -> Iterator[tuple[str, str, str, dt.date, dt.date]]:
    """Each shipped championship's name, title, pools, first day and last."""
    for name in names():
        found = Championship.check(read_toml(FOLDER / f"{name}.toml"), name)
        events = found.programme()
        pools = ", ".join(sorted({event.pool or "" for event in events}))
        yield name, found.title, pools, events[0].date, events[-1].date


def find(
    competition: object, dates: DateOrder | None = None, encoding: str | None = None
) -> Championship | None:
    """The championship that a name or a file stands for, or None if it is no championship."""
    if not isinstance(competition, str | PathLike):
        return None
    name, path = catalog_name(competition), Path(competition)
    if name in names():
        path = FOLDER / f"{name}.toml"
    if not path.is_file():
        return None
    if path.suffix.lower() == ".toml":
        keys = read_toml(path)
        return Championship.check(keys, path.name) if "events" in keys else None
    if path.stat().st_size > _LARGEST_CALENDAR:
        return None
    from formbook.data.readers.races.entries import is_calendar

    sheet = None
    with suppress(FormbookError):
        sheet = read_sheet(path, is_calendar, "", encoding=encoding)
    return _from_calendar(path, dates, encoding) if sheet else None


def _from_calendar(path: Path, dates: DateOrder | None, encoding: str | None) -> Championship:
    from formbook.data.readers.races.entries import read_calendar

    rows = read_calendar(path, dates, encoding).rename({"discipline": "event"})
    sport = recognise(dict(rows["event"].value_counts().rows()))
    coded = (title for title in rows["event"] if _CODED.search(title))
    rows = rows.with_columns(pl.col("event").replace({t: sport.discipline(t).name for t in coded}))
    keys = {
        "title": path.stem,
        "pool": sport.name if sport.disciplines else None,
        "events": rows.select(*Event.model_fields).to_dicts(),
    }
    return Championship.check(keys, path.name)
