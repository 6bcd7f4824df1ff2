"""Dated facts about teams, looked up as they stood before a day."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from formbook.data import cache
from formbook.data.names import Names
from formbook.data.readers import Header, Source, cells, read_sheet
from formbook.data.readers.dates import read_dates
from formbook.errors import FormbookError


def read_team_rows(
    source: Source,
    columns: dict[str, tuple[Callable[[str], Any], pl.DataType]],
    known_from: date | None = None,
) -> pl.DataFrame:
    """A file's `team`, `date` and other columns. `known_from` dates a file that has no dates."""

    def is_header(header: Header) -> bool:
        return all(title in header for title in ("team", *columns))

    sheet = read_sheet(source, is_header, f"It needs the columns team, {', '.join(columns)}.")
    if "date" not in sheet.header and known_from is None:
        raise FormbookError(
            f"{sheet.name}: a forecast may use only what was known before it, and this file has no "
            "dates. Add a date column, or known_from = 2026-06-01 beside its name."
        )
    table = pl.DataFrame(
        {"team": sheet.text("team")}
        | {title: sheet.parse(title, *how) for title, how in columns.items()}
    ).with_columns(date=read_dates(sheet, "date") if "date" in sheet.header else known_from)
    complaint = pl.when(pl.any_horizontal(pl.col("team", "date").is_null()))
    sheet.note(table.select(complaint.then(pl.lit("give both a team and a date."))).to_series())
    sheet.refuse_faults()
    return table


def respelled(teams: pl.Series, known: pl.Series) -> pl.Series:
    """Teams under the names that another table has for them. The rest keep their own."""
    names = Names(known.unique(), None)
    return teams.replace({team: names.find(team) or team for team in teams.unique()})


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows of `team`, `date` and `value`. A value holds from the day after its date."""

    rows: pl.DataFrame
    lifetime_days: int | None = None  # after which a value is no longer known

    @classmethod
    def of(cls, rows: pl.DataFrame, lifetime_days: int | None = None) -> "Timeline":
        """A team's spellings are united, and of two values on one date the last holds."""
        rows = rows.select("team", "date", "value").drop_nulls()
        spellings = rows["team"].unique(maintain_order=True)
        names = Names(spellings, None)
        united = rows["team"].replace(
            {team: names.find(team.lower()) or team for team in spellings}
        )
        rows = rows.with_columns(team=united).unique(["team", "date"], keep="last")
        return cls(rows.sort("date", "team"), lifetime_days)

    @classmethod
    def read(
        cls, source: Source, column: str, known_from: date | None = None, *, text: bool = False
    ) -> "Timeline":
        how = (str, pl.String()) if text else (cells.number, pl.Float64())
        return cls.of(read_team_rows(source, {column: how}, known_from).rename({column: "value"}))

    @cached_property
    def digest(self) -> str:
        return cache.digest(self.rows.write_csv())

    def before(self, day: date | None) -> "Timeline":
        return Timeline(self.rows.filter(pl.col("date") < (day or date.max)), self.lifetime_days)

    def on(self, teams: pl.Series, days: pl.Series) -> pl.Series:
        """Each team's latest value from before its day, or null."""
        asked = pl.DataFrame({"team": respelled(teams, self.rows["team"]), "date": days})
        return self._latest(asked, same_day=False)["value"]

    def standard(self, teams: pl.Series, days: pl.Series) -> pl.Series:
        """`on`, in standard deviations from the mean of all the values that held that day."""
        spread = pl.DataFrame({"date": days.fill_null(date.max)}).with_row_index().sort("date")
        spread = spread.join_asof(self._spreads, on="date", allow_exact_matches=False).sort("index")
        return ((self.on(teams, days) - spread["mean"]) / spread["sd"]).fill_nan(0)

    @cached_property
    def _spreads(self) -> pl.DataFrame:
        dates, teams = (self.rows.select(pl.col(key).unique()) for key in ("date", "team"))
        held = self._latest(dates.join(teams, how="cross").sort("date", "team"), same_day=True)
        sd = pl.col("value").std(ddof=0)
        return (
            held.group_by("date")
            .agg(mean=pl.col("value").mean(), sd=pl.when(sd > 1e-12).then(sd).otherwise(1e300))
            .sort("date")
        )

    def _latest(self, asked: pl.DataFrame, same_day: bool) -> pl.DataFrame:
        dated = asked.with_row_index().with_columns(pl.col("date").fill_null(date.max))
        return (
            dated.sort("date")
            .join_asof(
                self.rows,
                on="date",
                by="team",
                tolerance=f"{self.lifetime_days}d" if self.lifetime_days else None,
                allow_exact_matches=same_day,
                check_sortedness=False,
            )
            .sort("index")
        )
