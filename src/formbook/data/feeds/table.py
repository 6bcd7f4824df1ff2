"""A table of matchday news, as a person types it."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import polars as pl

from formbook.data.feeds import line_ups
from formbook.data.feeds.items import FORM, INJURIES, LAYERS, LIFE, LINE_UPS, STATISTICS, Item
from formbook.data.readers import DateOrder, Source, cells, read_sheet
from formbook.data.readers.dates import read_dates
from formbook.data.readers.limits import check_rows
from formbook.data.readers.sheet import header_key
from formbook.errors import FormbookError, nearest

MAX_ITEMS = 50_000
WANTED = (
    "Matchday news needs the columns date, team, layer and points; line-ups, date, team and player."
)

_COLUMNS = ("date", "team", "layer", "points", "until", "player", "extreme")
_POINTS = cells.Number("is not a number of Elo points. Write it like -12.", -1000, 1000)
_LAYERS = {header_key(layer): layer for layer in LAYERS} | {
    **dict.fromkeys(("injury", "suspension", "suspensions", "absence"), INJURIES),
    "lineup": LINE_UPS,
    "stats": STATISTICS,
    "form": FORM,
}


def read_table(source: Source, dates: DateOrder | None = None) -> list[dict[str, Any]]:
    """The checked rows as plain values, each with its `line`."""
    sheet = read_sheet(source, lambda h: h.has(*_COLUMNS[:4]) or line_ups.is_header(h), WANTED)
    sheet.note_overruns()
    if line_ups.is_header(sheet.header):
        return line_ups.read_line_ups(sheet, dates)
    check_rows(sheet.name, len(sheet.lines), MAX_ITEMS, "news")
    for title in sheet.header.titles:
        # Any other column is the user's own, but a slip in one of these would go unseen.
        near = None if (key := header_key(title)) in _COLUMNS else nearest(key, _COLUMNS, 75)
        if near and near not in sheet.header:
            raise FormbookError(f'{sheet.name}: rename the column "{title}" to {near}.')
    columns = {
        "date": read_dates(sheet, "date", dates),
        "team": sheet.parse("team", cells.proper_name),
        "layer": sheet.parse("layer", _layer),
        "points": sheet.parse("points", _POINTS, pl.Float64()),
    }
    faults = [(pl.col(name).is_null(), f"{name} is empty. Fill it in.") for name in columns]
    columns |= {
        "until": read_dates(sheet, "until", dates)
        if "until" in sheet.header
        else sheet.constant(None),
        "player": sheet.optional(["player"]),
        "extreme": sheet.optional(["extreme"], cells.boolean, pl.Boolean()),
    }
    table = pl.DataFrame({**columns, "line": sheet.lines})
    faults += [
        (pl.col("until").cast(pl.Date) < pl.col("date"), "until is before date. Swap them."),
        (
            (pl.col("layer") == INJURIES) & (pl.col("points") > 0),
            "an absence weakens a team, so its points are below zero. Add a minus sign.",
        ),
    ]
    for faulty, message in faults:
        sheet.note_where(table, faulty, message)
    sheet.refuse_faults()
    return table.with_columns(pl.col("date", "until").cast(pl.String)).to_dicts()


def items(rows: list[dict[str, Any]], feed: str) -> Iterator[Item]:
    for row in rows:
        layer, day = row["layer"], date.fromisoformat(row["date"])
        last = date.fromisoformat(row["until"]) if row["until"] else day + LIFE[layer]
        # A match's statistics say nothing of that match itself.
        first = day + timedelta(layer == STATISTICS)
        details = row["line"], row["player"], bool(row["extreme"])
        yield Item(layer, row["team"], day, first, last, row["points"], feed, *details)


def _layer(text: str) -> str:
    if header_key(text) not in _LAYERS:
        raise ValueError(f"is not a layer. Write one of {', '.join(LAYERS)}.")
    return _LAYERS[header_key(text)]
