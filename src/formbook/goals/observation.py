"""What one score says about the gap and the total of its match."""

import math
from typing import NamedTuple

from formbook.goals import belief
from formbook.goals.fixtures import Goals
from formbook.goals.parameters import Parameters
from formbook.goals.routine import routine

_NEWTON_STEPS = 50
_RESULT_SLOPE = 0.8  # P(win) - P(loss) is near tanh(0.8 z), for an expected margin of z sd

_log_rates = routine(belief.log_rates)


class Moments(NamedTuple):
    """A belief about one match, in which the gap and the total are independent."""

    gap: float
    total: float
    gap_variance: float
    total_variance: float


class Evidence(NamedTuple):
    """What a score says of the gap and the total.

    A quantity whose covariance with one of them is c gains c * push in its mean and loses
    c² * shrink from its variance.
    """

    gap_push: float
    gap_shrink: float
    total_push: float
    total_shrink: float


@routine
def weigh(p: Parameters, prior: Moments, goals: Goals, match: int) -> Evidence:
    """Laplace's approximation for one score, whose two log rates have some noise of their own.

    With S their prior covariance, Newton's method finds the mode at mean + S (u, v), and
    the precision gained is the inverse of S + diag(1 / rates).
    """
    home, away, home_slope, away_slope = _log_rates(p, prior.gap, prior.total)
    hh = prior.total_variance + home_slope * home_slope * prior.gap_variance + p.noise
    aa = prior.total_variance + away_slope * away_slope * prior.gap_variance + p.noise
    ha = prior.total_variance + home_slope * away_slope * prior.gap_variance
    home_rate = _typical_rate(p, goals.exposure[match] * math.exp(home), hh)
    away_rate = _typical_rate(p, goals.exposure[match] * math.exp(away), aa)
    margin = goals.home[match] - goals.away[match]
    bonus = p.result_bonus * _surprise(margin, home_rate, away_rate)
    u = v = 0.0
    for _ in range(_NEWTON_STEPS):
        x, y = home_rate * math.exp(hh * u + ha * v), away_rate * math.exp(ha * u + aa * v)
        determinant = (hh + 1 / x) * (aa + 1 / y) - ha * ha
        a, b, c = (aa + 1 / y) / determinant, -ha / determinant, (hh + 1 / x) / determinant
        home_error = (goals.home[match] + bonus - x - u) / x
        away_error = (goals.away[match] - bonus - y - v) / y
        du, dv = a * home_error + b * away_error, b * home_error + c * away_error
        step = max(abs(hh * du + ha * dv), abs(ha * du + aa * dv))
        u, v = u + du / max(step, 1.0), v + dv / max(step, 1.0)
        if step < 1e-9:
            break
    gap_shrink = a * home_slope**2 + 2 * b * home_slope * away_slope + c * away_slope**2
    return Evidence(home_slope * u + away_slope * v, gap_shrink, u + v, a + 2 * b + c)


@routine
def _typical_rate(p: Parameters, rate: float, variance: float) -> float:
    """A posterior's mode lies half its variance above its mean; the noise has mean 1."""
    return rate * math.exp((variance / (1 + variance * rate) - p.noise) / 2)


@routine
def _surprise(margin: float, home_rate: float, away_rate: float) -> float:
    """The result (1, 0 or -1) less its expectation."""
    expected = math.tanh(_RESULT_SLOPE * (home_rate - away_rate) / math.sqrt(home_rate + away_rate))
    return min(max(margin, -1.0), 1.0) - expected
