"""A model that shifts another's log rates, and leaves all else to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats
from formbook.goals.model import Drifting, Model
from formbook.goals.scores import ScoreDistribution


@dataclass(frozen=True, eq=False)
class Overlay:
    base: Model

    def __post_init__(self) -> None:
        if isinstance(self.base, Drifting):
            object.__setattr__(self, "errors_over", self.base.errors_over)

    @property
    def scores(self) -> ScoreDistribution:
        return self.base.scores

    @property
    def learns_form(self) -> bool:
        return getattr(self.base, "learns_form", True)

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        return self.base.errors(teams, on)

    def ratings(self, on: date) -> pl.DataFrame:
        return self.base.ratings(on)

    def state(self) -> dict[str, NDArray[Any]]:
        return self.base.state()

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        return replace(self, base=self.base.restore(state))
