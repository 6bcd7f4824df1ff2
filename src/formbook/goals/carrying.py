"""How the covariance of strengths crosses a summer, or takes in a prior. All work in place.

A `centre` is a row of weights that averages a division. A club's distance from it is what
persists, so doubt about a whole division's level never becomes doubt within the division. With a
centre of zeros these are the textbook forms. Sums avoid BLAS, whose rounding varies with threads.
"""

import numpy as np

from formbook.goals.fixtures import Integers
from formbook.goals.scores import Floats


def carry(
    mode: str, c: Floats, clubs: Integers, centres: Floats, persistence: Floats, variance: Floats
) -> None:
    """With F the persistences and R the variances, `full` makes C into F C F + R.

    `diagonal` then clears the clubs' covariances, and `budgeted` scales them so that their mean
    variance is that of R. `reset` leaves R alone.
    """
    own = np.zeros_like(centres)
    own[np.arange(len(clubs)), clubs] = 1
    kept = persistence**2 * _variances(c, own - centres)
    if mode == "budgeted":
        scale = variance.mean() / (kept + variance).mean()
        persistence, variance = persistence * np.sqrt(scale), variance * scale
    elif mode != "full":
        persistence, variance = 0 * persistence, variance + kept * (mode == "diagonal")
    rows = centres + persistence[:, None] * (own - centres)
    product = _times(rows, c)
    c[clubs], c[:, clubs] = product, product.T
    c[np.ix_(clubs, clubs)] = _times(rows, product.T) + np.diag(variance)


def widen(c: Floats, club: int, centre: Floats, factor: float) -> None:
    """Multiply the variance of a club's distance from the centre, leaving its covariances."""
    c[club, club] += (factor - 1) * _variances(c, _distance(club, centre))[0]


def observe(
    mean: Floats, c: Floats, club: int, centre: Floats, value: float, variance: float
) -> None:
    """Take in a noisy reading of a club's distance from the centre."""
    row = _distance(club, centre)
    column = _times(row, c)[0]
    spread = np.sum(row * column) + variance
    mean += column * (value - np.sum(row * mean)) / spread
    c -= np.outer(column, column) / spread


def turnover(retained: float) -> float:
    """The factor on the variance of a promoted club that keeps this share of its minutes."""
    return 1 + 2 * (1 - retained)


def _distance(club: int, centre: Floats) -> Floats:
    return np.asarray((np.arange(len(centre)) == club) - centre[None])


def _variances(c: Floats, rows: Floats) -> Floats:
    return np.asarray(np.sum(_times(rows, c) * rows, axis=1))


def _times(rows: Floats, matrix: Floats) -> Floats:
    used = rows.any(axis=0)
    return np.asarray(np.einsum("ij,jk->ik", rows[:, used], matrix[used]))
