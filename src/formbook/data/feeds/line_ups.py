"""A table of line-ups: a row for each player, or one for each eleven."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import polars as pl

from formbook.data.feeds.items import LINE_UPS, STARTERS, Eleven, Item, StartingPlayer
from formbook.data.readers import DateOrder, Header, Sheet, cells
from formbook.data.readers.dates import read_dates
from formbook.data.readers.limits import check_rows
from formbook.data.readers.sheet import WrongFile
from formbook.data.spellings import fold

MAX_PLAYERS, MAX_ELEVENS = 500_000, 50_000  # rows; a league's season has 760 elevens

_PLAYER, _ELEVEN = ("player", "player name"), ("players", "line-up", "starters", "eleven")
_VALUES = ("value", "market value", "player value", "fantasy price", "price")
_VALUE = cells.Number("is not a value. Write a plain number, or leave it empty.", 0)
_STARTS = ("starting", "starter", "start", "started")


def is_header(header: Header) -> bool:
    named = header.has("date", "team") and header.find(*_PLAYER, *_ELEVEN)
    return bool(named) and not header.find("layer", "points")


def read_line_ups(sheet: Sheet, dates: DateOrder | None) -> list[dict[str, Any]]:
    """A row of plain values for each eleven. Who came on is hindsight, and is dropped.

    A table in which most teams are not elevens, such as one of squads, is a `WrongFile`.
    """
    listed = sheet.header.find(*_ELEVEN)
    check_rows(sheet.name, len(sheet.lines), MAX_ELEVENS if listed else MAX_PLAYERS, "line-ups")
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for day, team, player, number, value, line in _table(sheet, dates).iter_rows():
        row = rows.setdefault((day, team), {"date": day, "team": team, "line": line})
        named = [[name, None, None] for name in _names(player)] if listed else None
        row.setdefault("starters", []).extend(named or [[player, number, value]])
    odd = 0
    for (day, team), row in rows.items():
        count, distinct = len(row["starters"]), {n or fold(name) for name, n, _ in row["starters"]}
        if not count == len(distinct) == STARTERS:
            odd += 1
            twice = ", with one named twice" * (len(distinct) < count)
            sheet.note_lines(
                [row["line"]],
                f"{team} on {day} has {count} in the line-up{twice}. List eleven, or mark them "
                "in a column `started`.",
            )
    if 2 * odd > len(rows):
        raise WrongFile(sheet.first_fault())
    sheet.refuse_faults()
    return list(rows.values())


def _table(sheet: Sheet, dates: DateOrder | None) -> pl.DataFrame:
    """The starters' rows."""
    columns = {
        "date": read_dates(sheet, "date", dates).cast(pl.String),
        "team": cells.one_spelling(sheet.parse("team", cells.proper_name)),
        "player": sheet.optional([*_ELEVEN, *_PLAYER], cells.proper_name),
        "id": sheet.optional(["player id"], lambda text: text.removesuffix(".0")),
        "value": sheet.optional(_VALUES, lambda t: _VALUE(cells.unambiguous(t)), pl.Float64()),
    }
    table, needed = pl.DataFrame({**columns, "line": sheet.lines}), ["date", "team", "player"]
    for name in needed:
        sheet.note_where(table, pl.col(name).is_null(), f"{name} is empty. Fill it in.")
    return table.filter(_started(sheet)).drop_nulls(needed)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(";" if ";" in text else ",") if name.strip()]


def elevens(rows: list[dict[str, Any]], feed: str) -> Iterator[Eleven]:
    for row in rows:
        day = date.fromisoformat(row["date"])
        news = Item(LINE_UPS, row["team"], day, day, day, 0, feed, row["line"])
        yield Eleven(news, [StartingPlayer(*starter) for starter in row["starters"]])


def _started(sheet: Sheet) -> pl.Series:
    if title := sheet.header.find("started", "starter", "starting"):
        return sheet.parse(title, cells.boolean, pl.Boolean()).fill_null(False)
    statuses = sheet.optional(["status"], str.casefold)
    return statuses.is_in(_STARTS) if statuses.count() else statuses.is_null()
