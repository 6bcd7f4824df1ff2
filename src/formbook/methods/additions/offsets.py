"""Team offsets: a user's own figure for each team, such as a squad or goalkeeper rating."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from formbook.data.matches import SIDES
from formbook.data.timeline import Timeline
from formbook.goals.model import informed
from formbook.goals.scores import Rates
from formbook.goals.walk import walk
from formbook.methods.additions.overlay import Overlay

# How a team's offset enters its own log rate, and its opponent's.
ACTS_ON = {"both": (1, -1), "attack": (1, 0), "defence": (0, -1)}


class Covariate(NamedTuple):
    values: Timeline
    alpha: float  # log rate for each standard deviation
    acts_on: str


@dataclass(frozen=True, eq=False)
class WithOffsets(Overlay):
    """It implements `Model`. The base learns as if there were no offsets."""

    covariates: Mapping[str, Covariate]

    @property
    def name(self) -> str:
        return f"{self.base.name}+offsets"

    @property
    def configuration(self) -> dict[str, Any]:
        offsets = {
            name: {"alpha": c.alpha, "acts_on": c.acts_on, "data_hash": c.values.digest}
            for name, c in self.covariates.items()
        }
        return self.base.configuration | {"offsets": offsets}

    def knowing(self, pool: str | None, as_of: date | None) -> Self:
        known = {n: c._replace(values=c.values.before(as_of)) for n, c in self.covariates.items()}
        return replace(self, base=informed(self.base, pool, as_of), covariates=known)

    def learn(self, results: pl.DataFrame) -> Self:
        return replace(self, base=walk(self.base, results, date.max)[0])

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        base, rates = self.base.absorb(results)
        return replace(self, base=base), self.shifted(rates, results)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        return self.shifted(self.base.rates(fixtures), fixtures)

    def shifted(self, rates: Rates, fixtures: pl.DataFrame) -> Rates:
        """The base's rates with the offsets. A team that has no value counts as average."""
        mean = rates.mean.copy()
        for values, alpha, acts_on in self.covariates.values():
            sides = (values.standard(fixtures[f"{s}_team"], fixtures["date"]) for s in SIDES)
            z = np.column_stack([side.fill_null(0).to_numpy() for side in sides])
            own, other = ACTS_ON[acts_on]
            mean += alpha * (own * z + other * z[:, ::-1])
        return Rates(mean, rates.covariance)
