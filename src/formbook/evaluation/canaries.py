"""Leakage canaries: changes that must not move a forecast, each with a control that must."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data import races
from formbook.data.matches import PLAYED, SCHEMA, as_fixtures, teams_of
from formbook.data.readers import Source
from formbook.data.store.clocks import ObservationClock, chosen_clock
from formbook.data.store.database import store_path
from formbook.data.store.kinds import RACES, RESULTS
from formbook.errors import FormbookError
from formbook.evaluation.race_backtest import walks
from formbook.forecasts.arguments import Day, day
from formbook.forecasts.race import forecast_race
from formbook.forecasts.race_spec import RaceSpec
from formbook.forecasts.ratings import RatingsSpec, rate
from formbook.goals.model import Model
from formbook.goals.scores import Rates
from formbook.goals.walk import walk
from formbook.pools import edits, history, race_history
from formbook.pools.catalog import is_racing
from formbook.pools.fitting import blank
from formbook.pools.history import ReadOptions
from formbook.races.registry import create
from formbook.results import Result, plain

_POOL = "canary"
_SIMS = 1000

# Whatever is known of a match only once it has been played.
_HINDSIGHT = pl.col("^(home|away)_(score|shots|shots_on_target|xg)$")

Additions = list[tuple[pl.DataFrame, date]]
"""Rows to store, each lot with the day on which it is said to have been observed."""


@dataclass(frozen=True)
class CanarySpec(ReadOptions):
    """The arguments of `formbook.canaries`, which describes them."""

    results: Source | Sequence[Source] = ()
    _: KW_ONLY
    pool: str | None = None
    as_of: Day | None = None
    model: Any = "dynamic"


@dataclass(frozen=True)
class Canary:
    name: str
    quiet: bool  # the forecast did not feel what it must not see
    control_tripped: bool  # it did feel the same thing when that was leaked to it

    @property
    def passed(self) -> bool:
        return self.quiet and self.control_tripped


@dataclass(frozen=True, repr=False)
class Canaries(Result):
    """Whether a forecast can see the future.

    Attributes:
        as_of: The day that was forecast.
        canaries: Each one's `name`, whether it was `quiet`, and whether its `control_tripped`.

    Example:
        >>> fb.canaries("E0.csv", model="elo").to_frame()["name"].to_list()
        ['valid time', 'observed time', 'corrections', 'walk-forward']
    """

    as_of: date
    canaries: list[Canary]

    @property
    def passed(self) -> bool:
        return all(canary.passed for canary in self.canaries)

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.canaries)

    def to_dict(self) -> dict[str, Any]:
        return {**plain(self), "passed": self.passed}


def run_canaries(spec: CanarySpec) -> Canaries:
    if not (spec.pool or spec.request(spec.results).has_files):
        raise FormbookError("There is nothing to test. Give files of results, or --pool.")
    racing = is_racing(spec.pool, spec.results, spec.columns, spec.encoding)
    subject = _Races(spec) if racing else _Matches(spec)
    latest = min(day(spec.as_of, "--as-of") or date.max, date.today() - timedelta(2))
    rows = subject.rows.filter(pl.col("date") <= latest)
    if len(days := rows["date"].unique().sort()) < 3:
        raise FormbookError("The canaries need results on three days or more, up to --as-of.")
    eve, cutoff = days.tail(2)
    late, today, after = rows.filter(date=eve), rows.filter(date=cutoff), cutoff + timedelta(1)
    earlier = rows.filter(pl.col("date") < eve)
    # Stored again beside each lot, so that a return match is not mistaken for a duplicate.
    week = earlier.filter(pl.col("date") >= eve - timedelta(7))

    with _scratch_home():
        subject.add(earlier, chosen_clock(None, backfill=True))
        past = store_path().read_bytes()

    def forecast(additions: Additions) -> dict[str, Any]:
        with _scratch_home():
            store_path().write_bytes(past)
            for more, observed in additions:
                subject.add(pl.concat([week, more]), chosen_clock(observed, backfill=False))
            return subject.forecast(cutoff)

    def canary(name: str, base: Additions, hidden: Additions, leaked: Additions) -> Canary:
        expected = forecast(base)
        return Canary(
            name, forecast(base + hidden) == expected, forecast(base + leaked) != expected
        )

    changed, misdated = subject.rewritten(late, eve), today.with_columns(date=eve)
    return Canaries(
        cutoff,
        [
            canary("valid time", [], [(today, cutoff)], [(misdated, cutoff)]),
            canary("observed time", [], [(late, after)], [(late, cutoff)]),
            canary("corrections", [(late, eve)], [(changed, after)], [(changed, cutoff)]),
            subject.walk_forward(cutoff),
        ],
    )


class _Matches:
    def __init__(self, spec: CanarySpec) -> None:
        request, self._model = spec.request(spec.results), spec.model
        matches = history.load(spec.pool, request).rated if spec.pool else history.alone(request)
        self.rows = matches.filter(PLAYED).with_columns(source=pl.lit(_POOL), typed=False)

    def add(self, rows: pl.DataFrame, clock: ObservationClock) -> None:
        tables = {RESULTS.name: [rows.select(SCHEMA.names())]}
        edits.store(tables, _POOL, clock, sorted(teams_of(self.rows)))

    def forecast(self, cutoff: date) -> dict[str, Any]:
        return rate(RatingsSpec(_POOL, as_of=cutoff, model=self._model)).to_dict()

    @staticmethod
    def rewritten(matches: pl.DataFrame, since: date) -> pl.DataFrame:
        """The matches from a day on, with other scores, shots, expected goals and odds."""
        later = pl.col("date") >= since
        return matches.with_columns(
            pl.when(later).then(_HINDSIGHT + 2).otherwise(_HINDSIGHT),
            pl.when(later).then(pl.col("home_odds") + 1).otherwise("home_odds"),
        ).with_columns(pl.when(later).then(pl.col("home_score") + 3).otherwise("home_score"))

    def walk_forward(self, cutoff: date) -> Canary:
        return walk_forward_canary(blank(self._model, self.rows, before=cutoff), self.rows, cutoff)


class _Races:
    """Individual races. A race model learns in place, so each forecast has its own copy."""

    def __init__(self, spec: CanarySpec) -> None:
        given = race_history.races_given(spec.request(spec.results))
        found = race_history.load(spec.pool, given, None)
        self._model = create(spec.model, found.sport)
        started = found.results.filter(races.INDIVIDUAL, races.STARTED)
        # A race with one finisher or none has no order to rewrite.
        self.rows = started.filter(pl.col("place").drop_nulls().n_unique().over("race_id") > 1)

    def add(self, rows: pl.DataFrame, clock: ObservationClock) -> None:
        rows = rows.with_columns(source=pl.lit(_POOL), race=pl.col("race_id").cast(pl.String))
        edits.store({RACES.name: [rows.select(races.SCHEMA.names())]}, _POOL, clock)

    def forecast(self, cutoff: date) -> dict[str, Any]:
        """The field of the first race, which every store holds, raced again."""
        first, model = self.rows.filter(race_id=self.rows["race_id"][0]), deepcopy(self._model)
        field = first.select("athlete", "nation", "sex", "athlete_id", "discipline")
        return forecast_race(
            RaceSpec(field, pool=_POOL, as_of=cutoff, model=model, sims=_SIMS)
        ).to_dict()

    @staticmethod
    def rewritten(rows: pl.DataFrame, since: date) -> pl.DataFrame:
        """The races from a day on, with each athlete given the next one's outcome."""
        outcome = pl.col(races.OUTCOME)
        moved = outcome.gather((pl.int_range(pl.len()) + 1) % pl.len()).over("race_id")
        return rows.with_columns(pl.when(pl.col("date") >= since).then(moved).otherwise(outcome))

    def walk_forward(self, cutoff: date) -> Canary:
        """The control also has the day's results under the date of the day before."""

        def forecast(rows: pl.DataFrame) -> Floats:
            model = deepcopy(self._model)
            tested = walks(rows, {_POOL: model}, cutoff, cutoff, _SIMS).run("Backtesting")
            model.absorb(rows.filter(pl.col("date") >= cutoff))  # which the next copy must not know
            return tested.chances[_POOL]

        def leaked(rows: pl.DataFrame) -> pl.DataFrame:
            early = rows.filter(date=cutoff).with_columns(
                date=cutoff - timedelta(1), race_id=-1 - pl.col("race_id")
            )
            return pl.concat([rows, early]).sort("date", maintain_order=True)

        real, other = self.rows, self.rewritten(self.rows, cutoff)
        quiet = np.array_equal(forecast(real), forecast(other))
        tripped = not np.array_equal(forecast(leaked(real)), forecast(leaked(other)))
        return Canary("walk-forward", quiet, tripped)


def walk_forward_canary(model: Model, matches: pl.DataFrame, day: date) -> Canary:
    """Rewrite a day and all after it. The control forecasts that day after learning from it."""
    played = matches.filter(PLAYED)
    that_day = (played["date"] == day).to_numpy()
    fixtures = as_fixtures(played.filter(that_day))

    def honest(rows: pl.DataFrame) -> Rates:
        return walk(model, rows, day)[1].take(that_day)

    def peeking(rows: pl.DataFrame) -> Rates:
        return walk(model, rows.filter(pl.col("date") <= day), date.max)[0].rates(fixtures)

    def unmoved(forecast: Callable[[pl.DataFrame], Rates]) -> bool:
        other = _Matches.rewritten(played, day)
        return np.array_equal(forecast(played).flat(), forecast(other).flat())

    return Canary("walk-forward", unmoved(honest), not unmoved(peeking))


@contextmanager
def _scratch_home() -> Iterator[None]:
    before = os.environ.get("FORMBOOK_HOME", "")
    log = logging.getLogger("formbook")
    with tempfile.TemporaryDirectory() as folder:
        log.disabled = True  # its reports would be of our own made-up scores
        os.environ["FORMBOOK_HOME"] = folder
        try:
            yield
        finally:
            os.environ["FORMBOOK_HOME"], log.disabled = before, False
