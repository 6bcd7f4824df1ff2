"""Dated rankings and squad values of teams, and a list of cities."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

import polars as pl

from formbook.data import cache, store
from formbook.data.geography import CITIES, read_cities
from formbook.data.store.kinds import RANKINGS, SQUAD_VALUES, Kind
from formbook.data.store.record_files import read_records
from formbook.data.timeline import Timeline, united
from formbook.errors import FormbookError

_RANKING_DAYS, _SQUAD_DAYS = 730, 400  # for which a figure holds


def _nothing() -> pl.DataFrame:
    return pl.DataFrame(schema={"team": pl.String, "date": pl.Date, "value": pl.Float64})


@dataclass(frozen=True, eq=False)
class TeamFigures:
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
        kinds = (RANKINGS, SQUAD_VALUES) if pool else ()
        stored = [store.visible(str(pool), kind.name, as_of) for kind in kinds]
        both = self._with(stored[:1], stored[1:]) if any(map(len, stored)) else self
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
