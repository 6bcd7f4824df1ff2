"""A pool's teams as a model sees them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from typing import Any

import polars as pl

from formbook.data.clubs import EUROPE, country_of_pool, whole_of
from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.forecasts import club_ratings
from formbook.forecasts.arguments import Day, day
from formbook.notes import for_python
from formbook.pools import staleness
from formbook.pools.catalog import DEFAULT_POOL, is_racing
from formbook.pools.club_leagues import club_leagues, less_certain
from formbook.pools.fitting import Fit, ModelChoice, fit
from formbook.pools.history import History, ReadOptions, load
from formbook.pools.links import separate_sets
from formbook.pools.provenance import Provenance
from formbook.results import Result, plain

_IDLE = timedelta(4 * 365)
_LEADING = 60  # clubs that a note may name; the table marks all


@dataclass(frozen=True, repr=False)
class Ratings(Result):
    """The strength of each team or athlete.

    Attributes:
        teams: One row each, best first, with its `rank` and `rating`. With `leagues=True`, one row
            for each league. A team's rating is in log scoring rate, so a side 0.35 above another
            scores about twice as often as it concedes. `sd` is the rating's uncertainty, and higher
            is better for both `attack` and `defence`. `less_certain` marks a club whose league's
            results are missing lately.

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
    leagues: bool = False
    country: str | None = None


def rate(spec: RatingsSpec) -> Ratings:
    request = spec.request(spec.results, day(spec.as_of, "--as-of"))
    by_country = spec.leagues or spec.country is not None
    pool = spec.pool or (EUROPE if by_country else None if request.has_files else DEFAULT_POOL)
    if by_country and whole_of(pool) != EUROPE:
        raise FormbookError(f"--leagues and --country are for the pool europe, and not {pool}.")
    if is_racing(spec.pool, spec.results, spec.columns, spec.encoding):
        from formbook.forecasts.athlete_ratings import athlete_ratings

        return Ratings(*athlete_ratings(spec.pool, request, spec.model, spec.discipline, spec.idle))
    if spec.discipline is not None:
        raise FormbookError("--discipline is for races, and these are matches.")
    history = load(pool, request)
    return rate_fit(spec, history, fit(history, spec.model))


def rate_fit(spec: RatingsSpec, history: History, fitted: Fit) -> Ratings:
    last = fitted.results_to or history.today
    teams = fitted.model.ratings(history.as_of or last)
    notes = [*history.notes, *staleness.gaps(history, fitted), *fitted.notes]
    if whole_of(history.pool) == EUROPE:
        teams, doubts = _of_europe(teams, spec, history, fitted)
        notes += doubts
    elif not spec.idle:
        teams = teams.filter(pl.col("last_played") >= last - _IDLE)
    sets = [] if spec.leagues else separate_sets(history.pool, history.matches)
    teams, apart = _ranked(teams, sets)
    return Ratings(
        teams,
        [*apart, *notes],
        Provenance.of(history, fitted, fitted.model.scores),
    )


def _of_europe(
    rated: pl.DataFrame, spec: RatingsSpec, history: History, fitted: Fit
) -> tuple[pl.DataFrame, list[str]]:
    """The clubs or leagues asked for, and a word on those that are less certain."""
    last, part = fitted.results_to or history.today, country_of_pool(history.pool)
    clubs = club_ratings.with_leagues(rated, club_leagues(history, fitted))
    if part:
        clubs = clubs.filter(pl.col("team").is_in(history.names.known))
    if spec.country is not None:
        if part not in (None, code := club_ratings.country_code(spec.country)):
            raise FormbookError(f"{spec.country} is not in {history.pool}. Use --pool europe.")
        clubs = clubs.filter(country=code)
    if spec.leagues:
        return club_ratings.league_table(clubs, fitted.model, history.as_of or last), []
    if not spec.idle:
        recent = pl.col("last_played") >= last - _IDLE
        clubs = clubs.filter(recent if part else club_ratings.still_playing(last))
    notes = less_certain(history, fitted, clubs.filter("member")["team"].head(_LEADING).to_list())
    columns = ["team", *["country"] * (not part), *rated.columns[1:]]
    return clubs.select(*columns, less_certain="stale"), notes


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
