"""An adjustment is a named shift of two log scoring rates, with its covariance."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.goals.scores import Rates


class Shift(NamedTuple):
    """What one adjustment adds to the `Rates` of n fixtures."""

    name: str
    mean: Floats  # (n, 2)
    covariance: Floats  # (n, 2, 2), negative where it takes doubt away
    reasons: Mapping[int, str]  # by row, for each fixture that it touches
    points: Floats | None = None  # (n, 2) each side's gain, if the effect is in Elo points

    @classmethod
    def none(cls, name: str, fixtures: int) -> "Shift":
        return cls(name, np.zeros((fixtures, 2)), np.zeros((fixtures, 2, 2)), {})


class RateAdjustment(Protocol):
    """It is built with whatever context it needs, such as a table or a feed."""

    def shift(self, fixtures: pl.DataFrame, rates: Rates) -> Shift:
        """`fixtures` is canonical, and `rates` is their forecast after any earlier adjustments."""


class Adjusted(NamedTuple):
    """A model's forecast of some fixtures, and the shifts laid on it, in order."""

    fixtures: pl.DataFrame
    parent: Rates
    shifts: tuple[Shift, ...] = ()

    @property
    def rates(self) -> Rates:
        return Rates(
            sum((shift.mean for shift in self.shifts), self.parent.mean),
            sum((shift.covariance for shift in self.shifts), self.parent.covariance),
        )

    @property
    def change(self) -> Floats:
        """All that the shifts add to the mean log rates."""
        return sum((shift.mean for shift in self.shifts), np.zeros_like(self.parent.mean))

    def points(self, name: str | None = None) -> Floats:
        """Each side's gain in Elo points, from every shift that is in points or from one."""
        gains = (s.points for s in self.shifts if s.points is not None and name in (None, s.name))
        return sum(gains, np.zeros_like(self.parent.mean))

    def then(self, *adjustments: RateAdjustment) -> "Adjusted":
        stack = self
        for adjustment in adjustments:
            shift = adjustment.shift(self.fixtures, stack.rates)
            stack = stack._replace(shifts=(*stack.shifts, shift))
        return stack

    def to_frame(self, rows: Iterable[int]) -> pl.DataFrame:
        """One row for each shift that touches one of these fixtures, by date."""
        named = self.fixtures.select("date", "home_team", "away_team").rows()
        applied = [
            (*named[row], name, *mean[row], *covariance[row].ravel()[[0, 1, 3]], reasons[row])
            for row in rows
            for name, mean, covariance, reasons, _ in self.shifts
            if row in reasons
        ]
        figures = ("home_shift", "away_shift", "home_variance", "covariance", "away_variance")
        schema = {
            "date": pl.Date,
            **dict.fromkeys(("home", "away", "adjustment"), pl.String),
            **dict.fromkeys(figures, pl.Float64),
            "reason": pl.String,
        }
        return pl.DataFrame(applied, schema, orient="row").sort("date", "home", maintain_order=True)
