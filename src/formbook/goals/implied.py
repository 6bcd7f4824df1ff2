"""The scoring rates that a match's prices imply, and forecasts that lean on them."""

import math

import numpy as np

from formbook.arrays import Floats
from formbook.compiled import kernel
from formbook.errors import FormbookError
from formbook.goals import odds
from formbook.goals.scores import Rates

_NEWTON_STEPS = 30
_LOWEST, _HIGHEST = math.log(0.02), math.log(12)


def log_rates(chances: Floats, rho: float) -> Floats:
    """The (n, 2) log rates at which Dixon-Coles goals give these chances; NaN for NaN."""
    found = np.full((len(chances), 2), np.nan)
    _invert(chances, rho, found)
    return found


def blend(rates: Rates, prices: Floats, weight: float, margin: str, rho: float) -> Rates:
    """Move forecasts a share of the way to their own matches' odds, where they have any."""
    if not 0 <= weight <= 1:
        raise FormbookError(f"The weight of the odds is {weight:g}; it must be from 0 to 1.")
    pull = log_rates(odds.chances(prices, margin), rho) - rates.mean
    kept = np.where(np.isnan(pull[:, 0]), 1, 1 - weight)[:, None, None]
    return Rates(rates.mean + weight * np.nan_to_num(pull), kept * rates.covariance)


@kernel
def _invert(chances: Floats, rho: float, found: Floats) -> None:
    """Newton's method. A rate's slope on a win's chance is the chance of the margin next to it."""
    for match in range(len(chances)):
        if math.isnan(chances[match, 0]):
            continue
        home = away = 0.2
        for _ in range(_NEWTON_STEPS):
            x, y = math.exp(home), math.exp(away)
            win, draw, by_one, short_by_one = _margins(x, y)
            moved = -rho * x * y * math.exp(-x - y)
            home_error = chances[match, 0] - (win - moved)
            away_error = chances[match, 2] - (1 - win - draw - moved)
            a, d = x * draw - moved * (1 - x), y * draw - moved * (1 - y)
            b, c = -y * by_one - moved * (1 - y), -x * short_by_one - moved * (1 - x)
            up = (d * home_error - b * away_error) / (a * d - b * c)
            down = (a * away_error - c * home_error) / (a * d - b * c)
            step = max(abs(up), abs(down))
            home = min(max(home + up / max(2 * step, 1.0), _LOWEST), _HIGHEST)
            away = min(max(away + down / max(2 * step, 1.0), _LOWEST), _HIGHEST)
            if step < 1e-5:
                found[match, 0], found[match, 1] = home, away
                break


@kernel
def _margins(x: float, y: float) -> tuple[float, float, float, float]:
    """For Poisson goals, the chances of a margin above 0, of 0, of 1 and of -1."""
    p, q = math.exp(-x), math.exp(-y)
    win = by_one = short_by_one = fewer = 0.0
    draw = p * q
    for goals in range(1, 14 + int(4 * max(x, y))):
        fewer += q
        more_p, more_q = p * x / goals, q * y / goals
        win += more_p * fewer
        draw += more_p * more_q
        by_one += more_p * q
        short_by_one += p * more_q
        p, q = more_p, more_q
    return win, draw, by_one, short_by_one
