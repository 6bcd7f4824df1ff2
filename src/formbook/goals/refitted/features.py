"""What `boosted` knows of a match, all of it as it stood before the match's date."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data import cache, store
from formbook.data.geography import CITIES, journeys, read_cities, rest_days
from formbook.data.matches import SIDES
from formbook.data.store.kinds import RANKINGS, SQUAD_VALUES, Kind
from formbook.data.store.sheets import read_records
from formbook.data.timeline import Timeline, latest_before, united
from formbook.errors import FormbookError
from formbook.goals.fixtures import Roll, encode

_RANKING_DAYS, _SQUAD_DAYS = 730, 400  # for which a figure holds
_FULLY_RESTED = 14
_FORM_MATCHES = (5, 25)  # half-lives


def _nothing() -> pl.DataFrame:
    return pl.DataFrame(schema={"team": pl.String, "date": pl.Date, "value": pl.Float64})


@dataclass(frozen=True, eq=False)
class Inputs:
    """What is known beside results. Any of it may be empty."""

    rankings: Timeline = field(default_factory=lambda: Timeline(_nothing(), _RANKING_DAYS))
    squads: Timeline = field(default_factory=lambda: Timeline(_nothing(), _SQUAD_DAYS))
    cities: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=CITIES))

    @classmethod
    def read(cls, rankings: Sequence[str], squad_values: Sequence[str], cities: str | None) -> Self:
        inputs = cls(cities=read_cities(cities)) if cities else cls()
        return inputs._with(
            [_dated(file, RANKINGS) for file in rankings],
            [_dated(file, SQUAD_VALUES) for file in squad_values],
        )

    def knowing(self, pool: str | None, as_of: date | None) -> Self:
        stored = (
            [store.visible(pool, kind.name, as_of)] if pool else []
            for kind in (RANKINGS, SQUAD_VALUES)
        )
        both = self._with(*stored)
        return replace(both, rankings=both.rankings.before(as_of), squads=both.squads.before(as_of))

    def describe(self) -> dict[str, str]:
        """A hash of each input that has rows."""
        tables = {"rankings": self.rankings.rows, "squad_values": self.squads.rows}
        tables["cities"] = self.cities
        return {
            name: cache.digest(rows.write_csv()) for name, rows in tables.items() if rows.height
        }

    def _with(self, rankings: list[pl.DataFrame], squads: list[pl.DataFrame]) -> Self:
        """More records, beneath those already held."""

        def joined(tables: list[pl.DataFrame], held: Timeline) -> Timeline:
            rows = pl.concat([*(t.select("team", "date", "value") for t in tables), held.rows])
            return Timeline.of(rows, held.lifetime_days)

        totals = (
            table.group_by(united(table["team"]), "date").agg(pl.col("value").sum())
            for table in squads
        )
        return replace(
            self,
            rankings=joined([t.rename({"points": "value"}) for t in rankings], self.rankings),
            squads=joined([t.with_columns(pl.col("value").log1p()) for t in totals], self.squads),
        )


def _dated(file: str, kind: Kind) -> pl.DataFrame:
    records = read_records(file, kind)[1]
    if not records["date"].count():
        raise FormbookError(
            f"{file}: a forecast may use only what was known before it, and this file has no "
            "dates. Add a date column, or store it with `formbook add --date`."
        )
    return records


def form(results: pl.DataFrame, elo: Floats, expected: Floats) -> pl.DataFrame:
    """After each match, each side's running means.

    They are of its own Elo, its opponents', and its goals for and against less those expected.
    """
    surprise = np.clip(results.select("home_score", "away_score").to_numpy() - expected, -4, 4)
    sides = pl.concat(
        results.select("date", team=f"{side}_team")
        .with_row_index()
        .with_columns(
            elo=elo[:, k], met=elo[:, 1 - k], scored=surprise[:, k], conceded=surprise[:, 1 - k]
        )
        for k, side in enumerate(SIDES)
    )
    figures = pl.col("elo", "met", "scored", "conceded")
    return sides.sort("index").select(
        "team",
        "date",
        *(figures.ewm_mean(half_life=n).over("team").name.suffix(f"_{n}") for n in _FORM_MATCHES),
        matches=pl.int_range(1, pl.len() + 1).over("team").clip(upper_bound=100),
    )


def features(
    fixtures: pl.DataFrame, elo: Floats, history: pl.DataFrame, forms: pl.DataFrame, inputs: Inputs
) -> Floats:
    """(2, n, k): each match as it is listed, and with its sides exchanged. NaN is not known.

    `elo` is the two sides' points before each match.
    """
    f, days = encode(fixtures, Roll())[0], fixtures["date"]
    known = rest_days(fixtures, history).select(pl.all().clip(upper_bound=_FULLY_RESTED))
    if inputs.cities.height:
        known = known.hstack(journeys(fixtures, history, inputs.cities))

    def of_side(k: int, side: str) -> Floats:
        teams = fixtures[f"{side}_team"]
        own = latest_before(forms, teams, days).drop("team", "date")
        own = own.with_columns(pl.col("^(elo|met)_.*$") - pl.Series(elo[:, k]))
        own = own.hstack(known.select(f"^{side}_.*$"))
        if inputs.rankings.rows.height:  # standardised, since FIFA has changed its scale
            own = own.with_columns(fifa=inputs.rankings.standard(teams, days))
        if inputs.squads.rows.height:
            own = own.with_columns(squad=inputs.squads.on(teams, days))
        return np.column_stack([elo[:, k], own.cast(pl.Float64).to_numpy()])

    home, away = (of_side(k, side) for k, side in enumerate(SIDES))
    venue = [known[name].to_numpy() for name in known.columns if not name.startswith(SIDES)]
    shared = np.column_stack([f.at_home, f.importance, *venue])
    return np.stack([np.hstack([a, b, a - b, shared]) for a, b in ((home, away), (away, home))])
