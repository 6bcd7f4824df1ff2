"""Dated facts about teams, looked up as they stood before a day."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from formbook.data import cache
from formbook.data.names import Names
from formbook.data.readers import Source, cells, read_sheet
from formbook.data.readers.dates import read_dates
from formbook.errors import FormbookError


def read_team_rows(
    source: Source,
    columns: Mapping[str, tuple[Callable[[str], Any], pl.DataType]],
    known_from: date | None = None,
) -> pl.DataFrame:
    """A file's `team`, `date` and other columns. `known_from` dates a file that has no dates."""
    wanted = f"It needs the columns team, {', '.join(columns)}."
    sheet = read_sheet(source, lambda header: header.has("team", *columns), wanted)
    if "date" not in sheet.header and known_from is None:
        raise FormbookError(
            f"{sheet.name}: a forecast may use only what was known before it, and this file has no "
            "dates. Add a date column, or known_from = 2026-06-01 beside its name."
        )
    table = pl.DataFrame(
        {"team": sheet.text("team")}
        | {title: sheet.parse(title, *how) for title, how in columns.items()}
    ).with_columns(date=read_dates(sheet, "date") if "date" in sheet.header else known_from)
    lacking = pl.any_horizontal(pl.col("team", "date").is_null())
    sheet.note_where(table, lacking, "give both a team and a date.")
    sheet.refuse_faults()
    if table.drop_nulls().is_empty():
        raise FormbookError(f"{sheet.name}: no row has {', '.join(columns)}. Fill them in.")
    return table


def _figure(text: str) -> float:
    return cells.number(cells.unambiguous(text) if "," in text else text)


def respelled(teams: pl.Series, known: pl.Series) -> pl.Series:
    """Teams under the names that another table has for them. The rest keep their own."""
    names = Names(known.unique(), None)
    return teams.replace({team: names.find(team) or team for team in teams.unique()})


def united(teams: pl.Series) -> pl.Series:
    """A column of teams with one spelling for each, the first in alphabetical order."""
    if teams.is_empty():
        return teams
    names = Names(teams.unique(), None)
    first: dict[str, str] = {}
    spellings = teams.unique().sort()
    return teams.replace({t: first.setdefault(names.identity(t), t) for t in spellings})


def latest_before(
    facts: pl.DataFrame, teams: pl.Series, days: pl.Series, lifetime_days: int | None = None
) -> pl.DataFrame:
    """For each team and day, its last row of `facts` from an earlier date, or else nulls."""
    asked = pl.DataFrame({"team": teams, "date": days.fill_null(date.max)}).with_row_index()
    found = asked.sort("date").join_asof(
        facts.sort("date", maintain_order=True),
        on="date",
        by="team",
        tolerance=f"{lifetime_days}d" if lifetime_days else None,
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return found.sort("index").drop("index")


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows of `team`, `date` and `value`. A value holds from the day after its date."""

    rows: pl.DataFrame
    lifetime_days: int | None = None  # after which a value is no longer known

    @classmethod
    def of(cls, rows: pl.DataFrame, lifetime_days: int | None = None) -> "Timeline":
        """Of a team's two values on one date, the last holds."""
        rows = rows.select("team", "date", "value").drop_nulls()
        rows = rows.with_columns(united(rows["team"])).unique(["team", "date"], keep="last")
        return cls(rows.sort("date", "team"), lifetime_days)

    @classmethod
    def read(
        cls, source: Source, column: str, known_from: date | None = None, *, text: bool = False
    ) -> "Timeline":
        how = (str, pl.String()) if text else (_figure, pl.Float64())
        rows = read_team_rows(source, {column: how}, known_from)
        return cls.of(rows.with_columns(value=column))

    @cached_property
    def digest(self) -> str:
        return cache.digest(self.rows.write_csv())

    def before(self, day: date | None) -> "Timeline":
        return Timeline(self.rows.filter(pl.col("date") < (day or date.max)), self.lifetime_days)

    def on(self, teams: pl.Series, days: pl.Series) -> pl.Series:
        """Each team's latest value from before its day, or null."""
        if self.rows.is_empty():
            return self.rows["value"].clear(len(teams))
        named = respelled(teams, self.rows["team"])
        return latest_before(self.rows, named, days, self.lifetime_days)["value"]

    def standard(self, teams: pl.Series, days: pl.Series) -> pl.Series:
        """`on`, in standard deviations from the mean of all the values that held by then."""
        field = latest_before(self._fields, pl.repeat("", len(days), eager=True), days)
        return (self.on(teams, days) - field["mean"]) * field["scale"]

    @cached_property
    def _fields(self) -> pl.DataFrame:
        """The mean, and 1 / sd, of the values that hold after each date."""
        dates, teams = (self.rows.select(pl.col(key).unique().sort()) for key in ("date", "team"))
        grid = dates.join(teams, how="cross", maintain_order="left_right")
        morrow = grid["date"].dt.offset_by("1d")
        held = latest_before(self.rows, grid["team"], morrow, self.lifetime_days)["value"]
        value = pl.col("value")
        scale = pl.when(value.max() > value.min()).then(1 / value.std(ddof=0)).otherwise(0)
        fields = grid.with_columns(held).group_by("date").agg(mean=value.mean(), scale=scale)
        return fields.with_columns(team=pl.lit(""))
