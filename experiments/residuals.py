"""Candidates that add terms to the default model's gap, fitted to its own earlier surprises."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from formbook.data.geography import journeys, read_cities
from formbook.data.timeline import Timeline
from formbook.goals.fixtures import Importance, importance
from formbook.goals.refitted import as_bytes, from_bytes, periods
from formbook.goals.registry import create
from formbook.goals.scores import Rates
from formbook.methods.additions.overlay import Overlay

DATA = Path(__file__).parent / "data" / "international"
SIDES = ("home", "away")
REFIT_DAYS, MEMORY = 91, timedelta(7305)
OPENING_DAYS = (date(2018, 6, 14), date(2022, 11, 20), date(2026, 6, 11))


@dataclass(frozen=True, eq=False)
class Residual(Overlay):
    """Poisson regression by one Newton step from zero, with the base's rates as the offset.

    `terms` takes fixtures, which have the base's `gap`, and the results so far. It gives (n, k)
    numbers, with NaN for what is not known. Each coefficient has a normal prior of `sd`.
    """

    name: str
    terms: Callable[[pl.DataFrame, pl.DataFrame], np.ndarray]
    sd: float
    seen: pl.DataFrame | None = None

    @property
    def configuration(self):
        return self.base.configuration | {"residual": {"terms": self.name, "sd": self.sd}}

    def absorb(self, results):
        base, rates = self.base.absorb(results)
        home, away = rates.expected_goals().T
        rows = results.with_columns(
            gap=rates.mean @ [0.5, -0.5],
            surprise=pl.col("home_score") - pl.col("away_score") - pl.Series(home - away),
            information=home + away,
        )
        seen = rows if self.seen is None else pl.concat([self.seen, rows], how="diagonal")
        terms, shift = np.nan_to_num(self.terms(seen, seen)), np.zeros(results.height)
        for refit, period in periods(results["date"], REFIT_DAYS):
            shift[period] = terms[-results.height :][period] @ self._fit(seen, terms, refit)
        return replace(self, base=base, seen=seen), _shifted(rates, shift)

    def rates(self, fixtures):
        rates, seen = self.base.rates(fixtures), self.seen
        if seen is None:
            return rates
        fit = self._fit(
            seen, np.nan_to_num(self.terms(seen, seen)), seen["date"][-1] + timedelta(1)
        )
        terms = self.terms(fixtures.with_columns(gap=rates.mean @ [0.5, -0.5]), seen)
        return _shifted(rates, np.nan_to_num(terms) @ fit)

    def state(self):
        return self.base.state() | ({} if self.seen is None else {"seen": as_bytes(self.seen)})

    def restore(self, state):
        seen = from_bytes(state["seen"]) if "seen" in state else None
        return replace(self, base=self.base.restore(state), seen=seen)

    def _fit(self, seen, terms, cutoff):
        rows = slice(
            *(seen["date"].search_sorted(d, side="left") for d in (cutoff - MEMORY, cutoff))
        )
        x, (surprise, information) = terms[rows], seen[rows]["surprise", "information"].to_numpy().T
        precision = (x.T * information) @ x + np.eye(x.shape[1]) / self.sd**2
        return np.linalg.solve(precision, x.T @ surprise)


def _shifted(rates, shift):
    return Rates(rates.mean + np.outer(shift, [1, -1]), rates.covariance)


def _default():
    return create("dynamic", kind="nations")


def altitude():
    """How many more kilometres the away side has climbed, beyond the first 500 metres."""
    cities = read_cities(DATA / "cities.csv")

    def terms(fixtures, history):
        climbs = journeys(fixtures, history, cities).select("home_climb_m", "away_climb_m")
        return np.maximum(climbs.to_numpy() / 1000 - 0.5, 0) @ [[-1], [1]]

    return Residual(_default(), "altitude", terms, 0.1)


def host():
    """More home advantage at the World Cup and the continental finals."""

    def terms(fixtures, _):
        labels = fixtures["tournament"].fill_null("")
        finals = [label for label in labels.unique() if importance(label) == Importance.FINALS]
        return (labels.is_in(finals) & ~fixtures["neutral"].fill_null(False)).to_numpy()[
            :, None
        ] * 1.0

    return Residual(_default(), "host", terms, 0.1)


def confederations():
    """A mean strength for each confederation, by today's membership."""
    table = pl.read_csv(DATA / "confederations.csv").drop_nulls("confederation")
    members = [part["team"].to_list() for _, part in table.sort("team").group_by("confederation")]

    def terms(fixtures, _):
        home, away = (
            np.column_stack([fixtures[f"{side}_team"].is_in(teams) for teams in sorted(members)])
            for side in SIDES
        )
        return 1.0 * home - away

    return Residual(_default(), "confederations", terms, 0.05)


def squads():
    """A pull from the model's gap towards that in the mean log value of a World Cup squad."""
    values = pl.concat(
        pl.read_csv(DATA / f"squads/world_cup_{opening.year}_players.csv")
        .group_by("team")
        .agg(value=pl.col("value_at_kickoff").log1p().mean())
        .with_columns(date=opening - timedelta(1))
        for opening in OPENING_DAYS
    )
    known = Timeline.of(values, lifetime_days=45)

    def terms(fixtures, _):
        home, away = (known.on(fixtures[f"{s}_team"], fixtures["date"]).to_numpy() for s in SIDES)
        return np.column_stack([home - away, np.where(np.isnan(home - away), 0, fixtures["gap"])])

    return Residual(_default(), "squads", terms, 0.2)
