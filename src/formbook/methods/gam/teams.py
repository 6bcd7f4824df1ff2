"""Teams under `gam`: entrants whose inputs are the means of their members'."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.methods.gam.form import Race
from formbook.races.model import THRESHOLDS
from formbook.races.teams.scoring import Scoring
from formbook.streams import Stream

if TYPE_CHECKING:
    from formbook.methods.gam.model import Gam


class MeanInputs(Scoring):
    def __init__(self, model: "Gam", legs: list[pl.DataFrame]) -> None:
        super().__init__(legs)
        self._model = model

    def merit(self, leg: int, goal: int, available: Floats) -> Floats:
        """The log odds of reaching the goal in an individual race."""
        threshold = list(THRESHOLDS.values()).index(goal)
        return self._model.log_odds(Race.of(self.legs[leg]), threshold) + np.log(available)

    def chances(self, stream: Stream, sims: int) -> Floats:
        return self._model.team_chances(self.legs)
