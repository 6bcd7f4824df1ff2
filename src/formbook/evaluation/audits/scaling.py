"""A fitted model with more or less doubt, or home advantage, than it has learned."""

from collections.abc import Sequence
from datetime import date
from typing import cast

import polars as pl

from formbook.arrays import Floats
from formbook.goals.model import Drifting, Forecaster
from formbook.goals.scores import Rates


class Scaled:
    """`doubt` and `home` are factors. Scenarios ask for the same fixtures, so answers are kept."""

    def __init__(self, model: Forecaster, doubt: float, home: float) -> None:
        self._model, self._doubt, self._home = model, doubt, home
        self._answered: list[tuple[pl.DataFrame, Rates]] = []

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        for asked, rates in self._answered:
            if asked.equals(fixtures):
                return rates
        mean, covariance = self._model.rates(fixtures)
        if self._home != 1:
            neutral = self._model.rates(fixtures.with_columns(neutral=True)).mean
            mean = neutral + self._home * (mean - neutral)
        self._answered.append((fixtures, rates := Rates(mean, self._doubt**2 * covariance)))
        return rates

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        return self._doubt * self._model.errors(teams, on)

    def errors_over(self, teams: Sequence[str], days: Sequence[date]) -> Floats:
        return self._doubt * cast(Drifting, self._model).errors_over(teams, days)
