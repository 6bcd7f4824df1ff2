"""Chances that were forecast one at a time, made to fit together.

The five phases are: scale to the sums, order the thresholds, scale again, cap at the chance of
starting, and order again. Done one after another, the last two undo the sums. Here the last three
are one pass from the widest threshold to the narrowest, each scaled under the one before as its
cap. The sums only shrink along the way, so there is always room.
"""

import numpy as np

from formbook.arrays import Floats
from formbook.methods.gam.splines import logistic, logit

_TINY = 1e-9


def expected_within(thresholds: Floats, p_start: Floats) -> Floats:
    """The mean of min(threshold, starters), for entrants who start independently."""
    starters = np.ones(1)
    for chance in p_start[p_start < 1]:
        starters = np.convolve(starters, [1 - chance, chance])
    counts = np.count_nonzero(p_start >= 1) + np.arange(len(starters))
    return np.minimum(thresholds[:, None], counts) @ starters


def normalise(chances: Floats, p_start: Floats, sums: Floats, *, odds: bool = True) -> Floats:
    """From chances given a start, as (entrant, threshold), to ones that meet sums, order and caps.

    `sums` must not fall, nor exceed the sum of `p_start`. With `odds`, the first phase scales
    the odds, which takes little from a near certainty and makes none.
    """
    chances = np.clip(chances, _TINY, 1 - _TINY)
    scaled = (_odds_scaled(chances, p_start, sums) if odds else chances) * p_start[:, None]
    first = [_under(p_start, column, total) for column, total in zip(scaled.T, sums, strict=True)]
    ordered, caps = np.maximum.accumulate(first), p_start
    for i in reversed(range(len(sums))):
        ordered[i] = caps = _under(caps, ordered[i], sums[i])
    return ordered.T


def _odds_scaled(chances: Floats, p_start: Floats, sums: Floats) -> Floats:
    log_odds, shift = logit(chances), np.zeros(len(sums))
    for halvings in range(24):
        shift += 16 / 2**halvings * np.sign(sums - p_start @ logistic(log_odds + shift))
    return logistic(log_odds + shift)


def _under(caps: Floats, weights: Floats, total: float) -> Floats:
    """min(cap, c * weight), with the c that gives the total: the excess is shared in proportion."""
    weights = np.maximum(weights, 1e-30)
    order = np.argsort(caps / weights)
    capped, free = np.cumsum(caps[order]) - caps[order], np.cumsum(weights[order][::-1])[::-1]
    # The sum is concave in c, so it is the least of its straight pieces.
    return np.minimum(caps, weights * np.max((total - capped) / free))
