"""What the dynamic model knows, and how that becomes a forecast.

A match has a `gap`, added to the home log rate and taken from the away one, and a `total`, added
to both. Each is a sum of effects. The formulas here take scalars or arrays alike, so that the
compiled filter and the NumPy forecasts share them.
"""

from typing import Any, NamedTuple

import numpy as np

from formbook.goals.fixtures import YEAR
from formbook.goals.parameters import Parameters
from formbook.goals.scores import Floats

Real = Any  # a float or an array of them


class Strengths(NamedTuple):
    """A joint normal belief about every team's strength, each as of that team's `clock`."""

    mean: Floats
    covariance: Floats
    company: Floats  # the running mean strength of a team's opponents
    clock: Floats  # the day of a team's last match; infinite before its first


class Effects(NamedTuple):
    """Independent normal beliefs about the smaller effects, with the law that each follows."""

    mean: Floats
    variance: Floats
    clock: Floats
    prior_mean: Floats
    prior_variance: Floats
    lifetime: Floats  # years in which the distance from the prior falls by a factor e
    drift: Floats


def strength_on(p: Parameters, s: Strengths, team: Real, day: Real) -> tuple[Real, Real]:
    """A team's mean strength on a day, and the variance gained since its last match."""
    years = np.maximum(day - s.clock[team], 0.0) / YEAR
    kept = np.exp(-p.reversion * years)
    return s.company[team] + kept * (s.mean[team] - s.company[team]), p.strength_drift * years


def effect_on(e: Effects, slot: Real, day: Real) -> tuple[Real, Real]:
    """An effect's mean and variance on a day: an Ornstein-Uhlenbeck step plus a random walk."""
    years = np.maximum(day - e.clock[slot], 0.0) / YEAR
    kept = np.exp(-years / e.lifetime[slot])
    mean, variance = e.prior_mean[slot], e.prior_variance[slot]
    return (
        mean + kept * (e.mean[slot] - mean),
        variance + kept * kept * (e.variance[slot] - variance) + e.drift[slot] * years,
    )


def debut_strength(p: Parameters, opponent: Real, company: Real) -> Real:
    """A debutant is placed by its first opponent and the company that this opponent keeps."""
    return company + p.debut_pull * (opponent - company) + p.debut_shift


def saturate(p: Parameters, gap: Real) -> tuple[Real, Real]:
    """The gap that shows in the score, as a far better side eases off, and its derivative."""
    damping = 1 / np.sqrt(1 + p.saturation * gap * gap)
    return gap * damping, damping**3
