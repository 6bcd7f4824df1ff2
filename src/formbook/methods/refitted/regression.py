"""The log-linear model of goals that `dixon-coles`, `hierarchical` and `bayes` all fit.

    log rates = level + pace[home] + pace[away] ± (strength[home] - strength[away] + venue home / 2)

Coefficients lie in one vector: every strength, every pace, then the level and home advantage.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats, Integers
from formbook.goals.bounds import Within
from formbook.goals.error_factors import cholesky
from formbook.goals.fixtures import YEAR, Fixtures, Importance, NameIndex, encode, goals, number
from formbook.goals.refitted import RefitDays, Refitted
from formbook.goals.scores import Rates

Decay = Annotated[float, Within(0, 0.05)]  # a result's weight is exp(-decay * days)
WindowYears = Annotated[float, Within(0.1, 200)]
FriendlyWeight = Annotated[float, Within(0, 2)]
Spread = Annotated[float, Within(0.01, 1000)]

SHARED_MEAN, SHARED_SD = np.array([0.2, 0.3]), np.array([0.5, 0.25])  # level, home advantage


class RegressionParameters(NamedTuple):
    """`[parameters]` in a file of `dixon-coles` or `hierarchical`."""

    refit_days: RefitDays
    """The days between refits in a backtest."""
    window_years: WindowYears
    """Older results are left out."""
    decay: Decay
    """A result's weight is exp(-decay * its age in days)."""
    friendly_weight: FriendlyWeight
    """A further weight on friendlies."""
    strength_sd: Spread
    """The standard deviation of the prior on strength. `hierarchical` only starts from it."""
    pace_sd: Spread
    """The same, for pace."""


def latest(results: pl.DataFrame, years: float) -> pl.DataFrame:
    """The results from within so many years of the last."""
    return results.filter(pl.col("date").max() - pl.col("date") < timedelta(years * YEAR))


class Design(NamedTuple):
    """The six coefficients of each of n matches."""

    slot: Integers  # (n, 6) positions in the vector
    loading: Floats  # (n, 2, 6) on the home and away log rates

    @classmethod
    def of(cls, f: Fixtures, teams: int, host_factor: float = 1) -> "Design":
        venue = f.at_home * np.where(f.importance == Importance.FINALS, host_factor, 1)
        shared = np.broadcast_to(2 * teams + np.arange(2), (len(venue), 2))
        slot = np.column_stack([f.home, f.away, teams + f.home, teams + f.away, shared])
        loading = np.tile([[1.0, -1, 1, 1, 1, 0.5], [-1, 1, 1, 1, 1, -0.5]], (len(venue), 1, 1))
        loading[..., 5] *= venue[:, None]
        return cls(slot, loading)

    def log_rates(self, coefficients: Floats) -> Floats:
        return np.einsum("nsk,nk->ns", self.loading, coefficients[self.slot])


class TrainingSet(NamedTuple):
    """The results that a fit sees."""

    teams: tuple[str, ...]
    design: Design
    goals: Floats  # (n, 2)
    exposure: Floats  # (n, 1)
    weight: Floats  # (n,)

    @classmethod
    def of(
        cls,
        results: pl.DataFrame,
        decay: float,
        window_years: float,
        friendly_weight: float,
        host_factor: float = 1,
    ) -> "TrainingSet":
        recent = latest(results, window_years)
        (f, index), scored = encode(recent, NameIndex()), goals(recent)
        weight = np.exp(-decay * (f.day.max(initial=-np.inf) - f.day))
        return cls(
            index.teams,
            Design.of(f, len(index.teams), host_factor),
            np.column_stack([scored.home, scored.away]),
            scored.exposure[:, None],
            weight * np.where(f.importance == Importance.FRIENDLY, friendly_weight, 1),
        )


class Prior(NamedTuple):
    """Independent normal beliefs about the coefficients."""

    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, strengths: Floats, strength_sd: float, pace_sd: float) -> "Prior":
        return cls(
            np.concatenate([strengths, np.zeros(len(strengths)), SHARED_MEAN]),
            np.concatenate([np.repeat([strength_sd, pace_sd], len(strengths)), SHARED_SD]),
        )


class FitResult(NamedTuple):
    """A normal belief about the coefficients."""

    teams: tuple[str, ...]
    mean: Floats
    covariance: Floats
    debut_sd: tuple[float, float]  # of a debutant's strength and pace, whose means are 0

    def including(self, teams: Sequence[str]) -> "FitResult":
        """The belief about a longer list of teams, which begins with this one's."""
        known, new = len(self.teams), len(teams) - len(self.teams)
        if not new:
            return self
        kept = np.repeat([True, False, True, False, True], [known, new, known, new, 2])
        mean, covariance = np.zeros(len(kept)), np.zeros((len(kept), len(kept)))
        mean[kept], covariance[np.ix_(kept, kept)] = self.mean, self.covariance
        covariance[~kept, ~kept] = np.repeat(self.debut_sd, new) ** 2
        return FitResult(tuple(teams), mean, covariance, self.debut_sd)


@dataclass(frozen=True, eq=False)
class Regression(Refitted[FitResult]):
    """Forecasts from a `FitResult`, however it was fitted."""

    def sample(self, results: pl.DataFrame) -> TrainingSet:
        p = self.parameters
        return TrainingSet.of(results, p.decay, p.window_years, p.friendly_weight, self.host_factor)

    @property
    def host_factor(self) -> float:
        return getattr(self.parameters, "host_factor", 1)

    def forecast(self, fit: FitResult, fixtures: pl.DataFrame) -> Rates:
        f, index = encode(fixtures, NameIndex(fit.teams))
        fit = fit.including(index.teams)
        design = Design.of(f, len(index.teams), self.host_factor)
        # Only the teams' own coefficients are uncertain in a forecast, as in a simulation.
        slot, loading = design.slot[:, :4], design.loading[..., :4]
        doubt = fit.covariance[slot[:, :, None], slot[:, None, :]]
        return Rates(design.log_rates(fit.mean), loading @ doubt @ loading.transpose(0, 2, 1))

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        chosen, names = number(pl.Series(teams, dtype=pl.String), self.fitted.teams)
        slot = np.concatenate([chosen, len(names) + chosen])
        factor = cholesky(self.fitted.including(names).covariance[np.ix_(slot, slot)])
        strength, pace = np.split(factor[:, factor.any(axis=0)], 2)
        return np.vstack([strength + pace, strength - pace])
