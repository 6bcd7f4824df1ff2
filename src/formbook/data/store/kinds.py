"""The kinds of record that the store holds."""

from dataclasses import dataclass

import polars as pl

from formbook.data import races
from formbook.data.columns import content
from formbook.data.matches import SCHEMA
from formbook.errors import FormbookError, did_you_mean


@dataclass(frozen=True)
class Kind:
    """A kind's columns, and those of them that tell one record from another."""

    name: str
    schema: pl.Schema
    key: tuple[str, ...]

    @property
    def content(self) -> list[str]:
        return content(self.schema)


def _kind(name: str, key: tuple[str, ...], **columns: type[pl.DataType]) -> Kind:
    columns = {"date": pl.Date, **columns, "source": pl.String, "line": pl.Int32}
    return Kind(name, pl.Schema(columns), key)


# Matches have no key that sources agree on. They are paired instead, and this one only sorts them.
RESULTS = Kind("results", SCHEMA, ("date", "home_team", "away_team", "home_score", "away_score"))
RACES = Kind("races", races.SCHEMA, ("date", "race", "discipline", "category", "athlete"))
RANKINGS = _kind("rankings", ("date", "team"), team=pl.String, points=pl.Float64, rank=pl.Int16)
SQUAD_VALUES = _kind(
    "squad-values",
    ("date", "season", "team"),
    season=pl.String,
    team=pl.String,
    value=pl.Float64,  # euros
    players=pl.Int16,  # how many players' values were summed
)
POINT_ADJUSTMENTS = _kind(
    "point-adjustments",
    ("date", "league", "season", "team"),
    league=pl.String,
    season=pl.String,
    team=pl.String,
    points=pl.Int16,
    note=pl.String,
)
FEEDS = _kind(
    "feeds", ("date", "feed", "subject"), feed=pl.String, subject=pl.String, reply=pl.String
)
ALIASES = _kind("aliases", ("folded",), alias=pl.String, folded=pl.String, team=pl.String)
DOWNLOADS = _kind(
    "downloads", ("url",), url=pl.String, etag=pl.String, modified=pl.String, final=pl.Boolean
)

KINDS = {
    kind.name: kind
    for kind in (
        RESULTS,
        RACES,
        RANKINGS,
        SQUAD_VALUES,
        POINT_ADJUSTMENTS,
        FEEDS,
        ALIASES,
        DOWNLOADS,
    )
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise FormbookError(
            f'There is no kind "{name}".{did_you_mean(name, KINDS)} The kinds: {", ".join(KINDS)}.'
        )
    return KINDS[name]
