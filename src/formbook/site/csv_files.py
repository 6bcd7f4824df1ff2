"""Tables as CSV files that a spreadsheet opens as they were meant."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from formbook.competitions.match import DOUBTS
from formbook.data.export import defused
from formbook.site.edition import Edition
from formbook.site.figures import DASH, words
from formbook.site.tables import Column, Table

_UNITS = {"chance": " (%)", "per cent": " (%)", "points": " (% points)", "change": " (% points)"}
_LIKE_A_DATE = re.compile(r"^(\d+) ?[-/] ?(\d+)$")  # a score, a range or a season


def sheet(table: Table, printed: Callable[[str], str]) -> bytes:
    """`printed` gives a name as the pages spell it."""
    heading = [
        (each.title or words(each.key)) + _UNITS.get(each.style, "") for each in table.columns
    ]
    rows = [[_cell(c, row.get(c.key), printed) for c in table.columns] for row in table.rows]
    return written([map(defused, heading), *rows])


def written(rows: Iterable[Iterable[str]]) -> bytes:
    """Without the byte-order mark, Excel would not take the file for UTF-8."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def read(content: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig", errors="replace"), newline="")))


def every_match(edition: Edition) -> Table:
    worded = edition.sport.worded
    columns = [
        Column("date", "Date", "date"),
        Column("time", "Time", "text"),
        Column("time_zone", "Time zone", "text"),
        Column("stage", "Stage", "text"),
        Column("home", "Home team", "name"),
        Column("away", "Away team", "name"),
        Column("venue", "Venue", "text"),
        Column("home_score", "Home score"),
        Column("away_score", "Away score"),
        Column("shootout_winner", "Shoot-out winner", "name"),
        Column("p_home_win", "Home win", "chance"),
        Column("p_draw", "Draw", "chance"),
        Column("p_away_win", "Away win", "chance"),
        Column("lam_home", worded("Expected goals, home"), digits=1),
        Column("lam_away", worded("Expected goals, away"), digits=1),
        *(Column(key, words(key), "text") for key in DOUBTS),
    ]
    rows = [
        match | dict(zip(("home_score", "away_score"), _goals(match["locked_score"]), strict=False))
        for match in edition.matches
    ]
    return Table("matches", worded("Every match"), columns, rows)


def _goals(score: str | None) -> Sequence[int]:
    return [int(goals) for goals in score.split("-")] if score else ()


def _cell(column: Column, value: Any, printed: Callable[[str], str]) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if not isinstance(value, int | float):
        text = printed(value) if column.style == "name" else str(value)
        return defused(_LIKE_A_DATE.sub(rf"\1{DASH}\2", text))
    if column.style not in _UNITS:
        return _figure(value, column.digits + 1)
    figure = _figure(100 * value, 2)
    # A chance that is only close to certain must not be rounded to it.
    return _figure(100 * value, 5) if figure in ("0", "100") else figure


def _figure(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}".rstrip("0").rstrip(".")
