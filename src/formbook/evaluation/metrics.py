"""Scores for forecasts of home win, draw and away win.

Each takes `chances` (n, 3) and `outcomes` (n,), coded 0, 1 and 2, and gives one value a match.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats, Integers

_LEAST_CHANCE = 1e-15


class Difference(NamedTuple):
    """A mean paired difference and its 95% interval, which needs at least two matches."""

    mean: float
    low: float | None
    high: float | None


def outcomes_of(results: pl.DataFrame) -> Integers:
    margin = results["home_score"] - results["away_score"]
    return (1 - margin.sign()).to_numpy().astype(np.int64)


def rps(chances: Floats, outcomes: Integers) -> Floats:
    """The ranked probability score: half the sum of squared errors in the cumulative chances."""
    errors = np.cumsum(chances - np.eye(3)[outcomes], axis=1)
    return np.asarray(np.square(errors).sum(axis=1) / 2)


def log_loss(chances: Floats, outcomes: Integers) -> Floats:
    """Minus the natural logarithm of the chance given to what happened, kept finite."""
    given = chances[np.arange(len(outcomes)), outcomes]
    return np.asarray(-np.log(np.maximum(given, _LEAST_CHANCE)))


def brier(chances: Floats, outcomes: Integers) -> Floats:
    """The sum of squared errors over the three outcomes, from 0 to 2."""
    return np.asarray(np.square(chances - np.eye(3)[outcomes]).sum(axis=1))


def modal_hits(chances: Floats, outcomes: Integers) -> Floats:
    """1 if the likeliest outcome happened. Outcomes that tie for likeliest share the hit."""
    likeliest = chances >= chances.max(axis=1, keepdims=True) - 1e-9
    return np.asarray(likeliest[np.arange(len(outcomes)), outcomes] / likeliest.sum(axis=1))


METRICS = {"rps": rps, "log_loss": log_loss, "brier": brier, "modal_hits": modal_hits}


def paired_difference(
    scores: Floats, baseline: Floats, clusters: Integers | None = None
) -> Difference:
    """The mean of `scores - baseline` over the same rows, with Student's interval.

    Rows with the same label in `clusters`, such as the starters of a race, count as one draw.
    """
    from scipy.special import stdtrit

    differences = scores - baseline
    mean = float(differences.mean())
    sums = differences - mean
    if clusters is not None:
        sums = np.bincount(np.unique(clusters, return_inverse=True)[1], sums).astype(np.float64)
    if (n := len(sums)) < 2:
        return Difference(mean, None, None)
    margin = float(stdtrit(n - 1, 0.975) * np.sqrt(sums @ sums * n / (n - 1)) / len(scores))
    return Difference(mean, mean - margin, mean + margin)
