"""A pool's teams as a model sees them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from typing import Any

import polars as pl

from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.forecasts.arguments import Day, day
from formbook.notes import for_python
from formbook.pools import staleness
from formbook.pools.catalog import DEFAULT_POOL, is_racing
from formbook.pools.fitting import ModelChoice, fit
from formbook.pools.history import ReadOptions, load
from formbook.pools.links import separate_sets
from formbook.pools.provenance import Provenance
from formbook.results import Result, plain

_IDLE = timedelta(4 * 365)


@dataclass(frozen=True, repr=False)
class Ratings(Result):
    """The strength of each team or athlete.

    Attributes:
        teams: One row each, best first, with its `rank` and `rating`.

    Example:
        >>> fb.ratings("england").teams["rank"][0]
        1
    """

    teams: pl.DataFrame
    notes: list[str]
    provenance: Provenance

    def __repr__(self) -> str:
        head = f"Ratings on results to {self.provenance.results_to}"
        return "\n".join([head, *for_python(self.notes), str(self.teams)])

    def to_frame(self) -> pl.DataFrame:
        return self.teams

    def to_dict(self) -> dict[str, Any]:
        parts = {"ratings": self.teams, "notes": self.notes, "provenance": self.provenance}
        return plain(parts)


@dataclass(frozen=True)
class RatingsSpec(ReadOptions):
    """The arguments of `formbook.ratings`, which describes them."""

    pool: str | None = None
    results: Source | Sequence[Source] = ()
    _: KW_ONLY
    as_of: Day | None = None
    model: ModelChoice = "dynamic"
    idle: bool = False
    discipline: str | None = None


def rate(spec: RatingsSpec) -> Ratings:
    request = spec.request(spec.results, day(spec.as_of, "--as-of"))
    if is_racing(spec.pool, spec.results, spec.columns, spec.encoding):
        from formbook.forecasts.athlete_ratings import athlete_ratings

        return Ratings(*athlete_ratings(spec.pool, request, spec.model, spec.discipline, spec.idle))
    if spec.discipline is not None:
        raise FormbookError("--discipline is for races, and these are matches.")
    history = load(spec.pool or (None if request.has_files else DEFAULT_POOL), request)
    fitted = fit(history, spec.model)
    last = fitted.results_to or history.today
    teams = fitted.model.ratings(history.as_of or last)
    if not spec.idle:
        teams = teams.filter(pl.col("last_played") >= last - _IDLE)
    teams, apart = _ranked(teams, separate_sets(history.pool, history.matches))
    return Ratings(
        teams,
        [*apart, *history.notes, *staleness.gaps(history, fitted), *fitted.notes],
        Provenance.of(history, fitted, fitted.model.scores),
    )


def _ranked(teams: pl.DataFrame, sets: list[set[str]]) -> tuple[pl.DataFrame, list[str]]:
    """Teams that no result connects are ranked apart."""
    sets = [members for members in sets if teams["team"].is_in(members).any()]
    if len(sets) < 2:
        return teams.with_row_index("rank", 1), []
    numbers = {team: n for n, members in enumerate(sets, 1) for team in members}
    teams = teams.with_columns(set=pl.col("team").replace_strict(numbers, default=None))
    rank = pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).over("set").alias("rank")
    return teams.sort("set", nulls_last=True, maintain_order=True).select(rank, pl.all()), [
        f"No result connects these {len(sets)} sets of teams, so each is ranked alone. "
        "Ratings compare only within a set."
    ]
