"""Dixon and Coles's model (1997), with older results weighted down."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from formbook.methods.refitted.likelihood import maximise
from formbook.methods.refitted.regression import FitResult, Prior, Regression, RegressionParameters


@dataclass(frozen=True, eq=False)
class DixonColes(Regression):
    """A point estimate, with no uncertainty. The likelihood's rho is that of `scores`.

    The two spreads are ridge penalties, which keep a team that has never scored finite.
    """

    name: ClassVar[str] = "dixon-coles"

    def fit(self, results: pl.DataFrame) -> FitResult:
        p: RegressionParameters = self.parameters
        sample = self.sample(results)
        prior = Prior.of(np.zeros(len(sample.teams)), p.strength_sd, p.pace_sd)
        mode = maximise(sample, prior, self.scores.rho)
        return FitResult(sample.teams, mode.coefficients, np.zeros(mode.precision.shape), (0, 0))
