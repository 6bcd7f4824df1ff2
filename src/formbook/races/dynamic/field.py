"""The performance that it takes to reach a place, in a field of known strength."""

import math

import numpy as np

from formbook.arrays import Floats
from formbook.compiled import kernel
from formbook.races.model import Shape

_REACH, _POINTS = 12.0, 1537
_STEP = 2 * _REACH / (_POINTS - 1)
CURVE_POINTS = 40

GRID = np.linspace(-_REACH, _REACH, _POINTS)


def survival(shape: Shape) -> Floats:
    """The chance that a standardised performance exceeds each point of `GRID`."""
    normal = np.linspace(-8, 8, 3201)
    above = [math.erfc(z / math.sqrt(2)) / 2 for z in normal]
    return np.interp(GRID, shape.of(normal), above)


@kernel
def exceeds(table: Floats, standardised: float) -> float:
    position = min(max((standardised + _REACH) / _STEP, 0.0), _POINTS - 1.001)
    below = int(position)
    return table[below] + (position - below) * (table[below + 1] - table[below])


def cutoffs(table: Floats, mean: Floats, spread: Floats, weight: Floats, counts: Floats) -> Floats:
    """For each count, the performance that so many of the field are expected to exceed."""
    found = np.array(counts, float)
    to_cutoffs(table, mean, spread, weight, np.empty(CURVE_POINTS), found)
    return found


@kernel
def to_cutoffs(
    table: Floats, mean: Floats, spread: Floats, weight: Floats, above: Floats, counts: Floats
) -> None:
    """Replace each count with its cutoff. `above` is room for `CURVE_POINTS` numbers."""
    low, high, total = np.inf, -np.inf, 0.0
    for i in range(len(mean)):
        low, high = min(low, mean[i] - 4 * spread[i]), max(high, mean[i] + 3 * spread[i])
        total += weight[i]
    step = (high - low) / (CURVE_POINTS - 1)
    above[:] = 0
    for i in range(len(mean)):
        start, stride = (low - mean[i]) / spread[i], step / spread[i]
        for point in range(CURVE_POINTS):
            above[point] += weight[i] * exceeds(table, start + point * stride)
    # In log odds the curve is nearly straight, so a coarse grid will do.
    for point in range(CURVE_POINTS):
        above[point] = _log_odds(above[point], total)
    for i in range(len(counts)):
        sought, point = _log_odds(counts[i], total), 1
        while point < CURVE_POINTS - 1 and above[point] > sought:
            point += 1
        share = (above[point - 1] - sought) / max(above[point - 1] - above[point], 1e-9)
        counts[i] = low + step * (point - 1 + min(max(share, 0.0), 1.0))


@kernel
def _log_odds(count: float, total: float) -> float:
    return math.log(max(count, 1e-12) / max(total - count, 1e-12))
