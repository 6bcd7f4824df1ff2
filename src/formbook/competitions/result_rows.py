"""Which rows of a history may be a competition's, and what is said of those that fit no match."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from formbook.competitions.competition import Competition
from formbook.data.clubs import EUROPE, club_countries
from formbook.data.matches import Row, place
from formbook.data.tiers import is_continental

_TIME_ZONES = timedelta(1)
_SAME_EDITION = timedelta(30)


class Misfit(NamedTuple):
    place: str
    message: str
    claimed: bool  # the row is certainly this competition's, so it must not be passed over
    premature: bool = False  # it may fit once earlier results have come

    @classmethod
    def of(cls, row: Row, text: str, claimed: bool = True, premature: bool = False) -> "Misfit":
        score = "v" if row["home_score"] is None else f"{row['home_score']}-{row['away_score']}"
        match = f"{row['home_team']} {score} {row['away_team']}"
        return cls(place(row), f"{place(row)}: {match} {text}", claimed, premature)


def marked(matches: pl.DataFrame, **marks: pl.Expr | bool) -> pl.DataFrame:
    """Rows as `Progress` takes them. Besides `row`, their position in the history, they say:

    - `claimed`: the row bears the competition's name;
    - `during`: it falls within the competition's dates;
    - `later`: it is known to follow the first stage;
    - `hidden`: it is a result that a cutoff hides, and serves a table as a bare fixture.
    """
    usual = {"claimed": True, "during": True, "later": False, "hidden": False}
    return matches.with_columns(**(usual | marks))


def rows_of(
    competition: Competition, matches: pl.DataFrame, coming: pl.DataFrame | None = None
) -> Sequence[Row]:
    """Rows of the competition's dates that bear its name, or are between two of its teams."""
    rows = matches.with_row_index("row")
    if coming is not None and competition.spec.stages:
        rows = pl.concat([rows, coming], how="diagonal")
    day, start, end = pl.col("date"), competition.start, competition.end
    labels = rows["tournament"].drop_nulls().unique()
    ours = [label for label in labels if competition.answers_to(label)]
    edition = [name for name in ours if name != competition.label and any(map(str.isdigit, name))]
    during = day.is_between(start - _TIME_ZONES, end + _TIME_ZONES)
    near = day.is_between(start - _SAME_EDITION, end + _SAME_EDITION)
    entrants = pl.all_horizontal(pl.col("home_team", "away_team").is_in(competition.teams))
    claimed = pl.col("tournament").is_in(ours).fill_null(False)
    misdated = claimed & pl.col("typed") & (near & entrants | pl.col("tournament").is_in(edition))
    if competition.spec.pool == EUROPE and is_continental(competition.label):
        entrants &= ~_domestic(competition)
    if competition.spec.stages:  # a long fixture list may have no dates yet
        during = during.fill_null(pl.col("home_score").is_null())
    return (
        marked(rows, claimed=claimed, during=during, hidden=pl.col("row").is_null())
        .filter(~pl.col("status").is_in(["postponed", "void"]))
        .filter(during & (entrants | claimed) | misdated)
        .to_dicts()
    )


def _domestic(competition: Competition) -> pl.Expr:
    """Unlabelled matches between clubs of one country, away from the days of the knockout ties."""
    days = {leg.date for each in competition.knockouts for tie in each.pairings for leg in tie.legs}
    near = [day + k * _TIME_ZONES for day in days if day for k in (-1, 0, 1)]
    countries = {team: club_countries().get(team) for team in competition.teams}
    home, away = (
        pl.col(side).replace_strict(countries, default=None, return_dtype=pl.String)
        for side in ("home_team", "away_team")
    )
    day = pl.col("date")
    timely = day.is_in(near) if near else day.dt.weekday().is_between(2, 4)  # Tuesday to Thursday
    return (pl.col("tournament").is_null() & (home == away) & ~timely).fill_null(False)


def fits(row: Row, day: date | None, deadline: date = date.max) -> bool:
    """A match may have been moved, but one under another name fits only on its own day."""
    if day and row["date"] and abs(row["date"] - day) <= _TIME_ZONES:
        return True
    return (row["claimed"] or not row["tournament"]) and (row["date"] or date.min) < deadline
