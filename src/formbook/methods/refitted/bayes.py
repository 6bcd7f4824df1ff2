"""A Bayesian Dixon-Coles model, with priors anchored on Elo, fitted by ADVI."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import polars as pl

from formbook.errors import require
from formbook.goals.bounds import Within
from formbook.goals.elo import Elo, EloParameters
from formbook.goals.fixtures import number
from formbook.goals.refitted import RefitDays
from formbook.methods.refitted.regression import (
    Decay,
    FitResult,
    FriendlyWeight,
    Prior,
    Regression,
    Spread,
    WindowYears,
)

ELO_UNIT = 300  # points; about one standard deviation among national teams


class BayesParameters(NamedTuple):
    """`[parameters]` in a file of `bayes`."""

    refit_days: RefitDays
    """The days between refits in a backtest."""
    window_years: WindowYears
    """Older results are left out."""
    decay: Decay
    """A result's weight is exp(-decay * its age in days)."""
    friendly_weight: FriendlyWeight
    """A further weight on friendlies."""
    strength_sd: Spread
    """The standard deviation of the prior on strength, around its anchor."""
    pace_sd: Spread
    """The standard deviation of the prior on pace."""
    anchor: Annotated[float, Within(0, 2)]
    """A team's prior strength for each 300 Elo points above the mean."""
    elo_k: Annotated[float, Within(2, 150)]
    """The stake of that Elo rating."""
    host_factor: Annotated[float, Within(0, 3)]
    """Home advantage is multiplied by this at world and continental finals."""
    steps: Annotated[float, Within(20, 100_000)]
    """The steps of the optimiser. A fit that has not converged by then is an error."""


@dataclass(frozen=True, eq=False)
class Bayes(Regression):
    """The posterior enters every forecast, and each simulated world draws from it."""

    name: ClassVar[str] = "bayes"

    def __post_init__(self) -> None:
        require("numpyro", "bayes", f"The model {self.name}")

    def fit(self, results: pl.DataFrame) -> FitResult:
        from formbook.methods.refitted.advi import approximate  # JAX is slow to import

        p: BayesParameters = self.parameters
        sample = self.sample(results)
        if not sample.teams:
            mean, sd = Prior.of(np.zeros(0), p.strength_sd, p.pace_sd)
        else:
            elo = Elo(EloParameters(p.elo_k, 100, 1, 0), self.scores).absorb(results)[0]
            points = elo.points[number(pl.Series(sample.teams), elo.teams)[0]]
            anchors = p.anchor * (points - points.mean()) / ELO_UNIT
            prior = Prior.of(anchors, p.strength_sd, p.pace_sd)
            mean, sd = approximate(sample, prior, self.scores.rho, round(p.steps))
        debut_sd = float(np.hypot(p.strength_sd, p.anchor)), p.pace_sd
        return FitResult(sample.teams, mean, np.diag(sd**2), debut_sd)
