"""Cubic regression splines, whose coefficients are the curve's values at the knots.

The basis and its penalty are those of Wood (2017), Generalized Additive Models, section 5.3.1.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats

Inputs = Mapping[str, Floats]


class Curve(NamedTuple):
    """A natural spline, straight beyond its end knots. With two knots it is a line."""

    knots: list[float]
    values: list[float]


class Additive(NamedTuple):
    intercept: float
    curves: dict[str, Curve]
    explained: float = 0.0  # the share of the deviance, on the rows that it was fitted to
    scale: float = 1.0  # the residual variance of a Gaussian model

    def linear(self, inputs: Inputs) -> Floats:
        total = np.full(len(next(iter(inputs.values()))), self.intercept, np.float64)
        for name, (knots, values) in self.curves.items():
            total += basis(inputs[name], np.array(knots)) @ values
        return total

    def chance(self, inputs: Inputs) -> Floats:
        return logistic(self.linear(inputs))


def logistic(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(x, -35, 35)))


def logit(chance: Floats) -> Floats:
    return np.log(chance / (1 - chance))


def spaced_knots(x: Floats, size: int) -> Floats:
    """Evenly through the distinct values, of which there must be two."""
    distinct = np.unique(x)
    return np.quantile(distinct, np.linspace(0, 1, min(size, len(distinct))))


def basis(x: Floats, knots: Floats) -> Floats:
    """The matrix that takes values at the knots to values at `x`."""
    inside = np.clip(x, knots[0], knots[-1])
    left = np.clip(np.searchsorted(knots, inside) - 1, 0, len(knots) - 2)
    width = np.diff(knots)[left]
    t, beyond = (inside - knots[left]) / width, (x - inside) / width
    u = 1 - t
    bend_left = (u * (u * u - 1) - beyond * (3 * u * u - 1)) * width * width / 6
    bend_right = (t * (t * t - 1) + beyond * (3 * t * t - 1)) * width * width / 6
    rows = np.arange(len(x))
    straight, bends = np.zeros((2, len(x), len(knots)))
    straight[rows, left], straight[rows, left + 1] = u - beyond, t + beyond
    bends[rows, left], bends[rows, left + 1] = bend_left, bend_right
    return straight + bends[:, 1:-1] @ np.linalg.solve(*_continuity(knots))


def roughness(knots: Floats) -> Floats:
    """The integral of the squared second derivative, as a quadratic form in the values."""
    band, differences = _continuity(knots)
    return differences.T @ np.linalg.solve(band, differences)


def _continuity(knots: Floats) -> tuple[Floats, Floats]:
    """B and D such that B times the inner second derivatives is D times the values."""
    widths = np.diff(knots)
    band = np.diag((widths[:-1] + widths[1:]) / 3)
    inner = np.arange(len(band) - 1)
    band[inner, inner + 1] = band[inner + 1, inner] = widths[1:-1] / 6
    slopes = np.diff(np.eye(len(knots)), axis=0) / widths[:, None]
    return band, np.diff(slopes, axis=0)
