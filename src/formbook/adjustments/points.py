"""Convert effects that are stated in Elo points to log scoring rates."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from formbook.adjustments.shifts import Shift
from formbook.arrays import Floats
from formbook.goals.elo import Elo
from formbook.goals.registry import create


@dataclass(frozen=True)
class Conversion:
    per_point: float  # what a lead of one point adds to a log rate, and takes from the other

    def shift(self, name: str, points: Floats, reasons: Mapping[int, str]) -> Shift:
        """`points` is (n, 2): what each side gains. Equal gains cancel."""
        gap = self.per_point * (points[:, 0] - points[:, 1])
        mean = np.column_stack([gap, -gap]) + 0.0  # which turns -0.0 into 0.0
        return Shift(name, mean, np.zeros((len(points), 2, 2)), reasons, points)


@cache
def conversion(kind: str) -> Conversion:
    """That of the shipped Elo model for `nations` or `clubs`, whichever model forecasts."""
    elo = create("elo", kind=kind)
    assert isinstance(elo, Elo)
    return Conversion(elo.parameters.slope / 400)
