"""Ratings for a cup's clubs from tiers that the results do not cover."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.matches import conform
from formbook.goals.model import Forecaster, Model
from formbook.goals.scores import Rates

_RATED_MATCHES, _RATED_WITHIN = 10, timedelta(730)
_STEP = 0.75  # each further tier, as a share of the gap between the two above it
_LEAST_GAP = 0.15  # in each side's log rate; results may never have linked two tiers
_SD_A_TIER = 0.3  # of attack and of defence


class Tiered:
    """A model's forecasts, in which an unrated club is the middle club of its tier.

    Below the rated tiers it is that of the lowest, a step weaker and less certain for each tier.
    """

    def __init__(self, model: Model, tiers: Sequence[Sequence[str]], on: date) -> None:
        self._model = model
        seen = pl.col("matches") >= _RATED_MATCHES, pl.col("last_played") >= on - _RATED_WITHIN
        best_first = model.ratings(on).filter(*seen)["team"].to_list()
        rated = [[team for team in best_first if team in tier] for tier in map(set, tiers)]
        middles = {
            depth: clubs[len(clubs) // 2]
            for depth, clubs in enumerate(rated)
            if 2 * len(clubs) >= len(tiers[depth])
        }
        gap, lowered = _LEAST_GAP, dict.fromkeys(middles, 0.0)
        for above, below in pairwise(middles):
            seen_gap = self._gap(middles[above], middles[below], on)
            gap = max(seen_gap, _LEAST_GAP)
            lowered[below] = lowered[above] + gap - seen_gap
        self._stand_ins: dict[str, str] = {}
        self._shifts: dict[str, float] = {}
        self._spreads: dict[str, float] = {}
        for depth, tier in enumerate(tiers):
            nearest = min(middles, key=lambda other: abs(other - depth), default=0)
            self._shifts |= dict.fromkeys(tier, -lowered.get(nearest, 0.0))
            for club in set(tier) - set(rated[depth]):
                self._stand_ins[club] = middles.get(nearest, club)
                self._shifts[club] -= _STEP * gap * (depth - nearest)
                self._spreads[club] = _SD_A_TIER * max(abs(depth - nearest), 0.5)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        def of_sides(figures: dict[str, float]) -> Any:
            sides = pl.col("home_team", "away_team")
            values = sides.replace_strict(figures, default=0.0, return_dtype=pl.Float64)
            return fixtures.select(values).to_numpy().T

        named = pl.col("home_team", "away_team").replace(self._stand_ins)
        mean, covariance = self._model.rates(fixtures.with_columns(named))
        lead, variance = np.subtract(*of_sides(self._shifts)), (of_sides(self._spreads) ** 2).sum(0)
        return Rates(
            mean + np.outer(lead, [1, -1]), covariance + variance[:, None, None] * np.eye(2)
        )

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        rated = np.array([team not in self._stand_ins for team in teams])
        shared = self._model.errors([team for team in teams if team not in self._stand_ins], on)
        errors = np.zeros((2 * len(teams), shared.shape[1]))
        errors[np.tile(rated, 2)] = shared
        own = np.diag(np.tile([self._spreads.get(team, 0.0) for team in teams], 2))
        return np.hstack([errors, own[:, np.tile(~rated, 2)]])

    def _gap(self, above: str, below: str, on: date) -> float:
        sides = {"date": on, "home_team": above, "away_team": below, "neutral": True}
        higher, lower = self._model.rates(conform(pl.DataFrame([sides]))).mean[0]
        return float(higher - lower) / 2


def with_tiers(model: Model, tiers: Sequence[Sequence[str]], on: date) -> Forecaster:
    return Tiered(model, tiers, on) if tiers else model
