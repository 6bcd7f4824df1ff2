"""The strengths' covariance inside the filter: a lower triangle, less some pending updates.

The true matrix is `lower - pending.T @ pending`. Applying rank-one updates in blocks passes through
memory far less often. Unlike BLAS, it rounds alike on any number of threads.
"""

import numpy as np

from formbook.arrays import Floats, Integers
from formbook.compiled import kernel

DEFERRED = 16  # a multiple of four
_SPARSE = 5  # an update of fewer than one team in so many is not deferred
_Four = tuple[float, float, float, float]


@kernel
def lead_variance(lower: Floats, pending: Floats, home: int, away: int) -> float:
    """The variance of home strength minus away strength."""
    variance = lower[home, home] + lower[away, away]
    variance -= 2 * lower[max(home, away), min(home, away)]
    for k in range(DEFERRED):
        variance -= (pending[k, home] - pending[k, away]) ** 2
    return float(variance)


@kernel
def lead_covariance(
    lower: Floats, pending: Floats, row: int, home: int, away: int, known: int
) -> None:
    """Put each team's covariance with that difference in `row`, the first free row of `pending`."""
    column = pending[row]
    for team in range(known):
        with_home = lower[max(home, team), min(home, team)]
        column[team] = with_home - lower[max(away, team), min(away, team)]
    for k in range(row):
        weight, update = pending[k, home] - pending[k, away], pending[k]
        for team in range(known):
            column[team] -= weight * update[team]


@kernel
def apply_if_sparse(lower: Floats, update: Floats, linked: Integers, known: int) -> bool:
    """Apply and clear an update that touches few teams, as in one league among many."""
    count = 0
    for team in range(known):
        linked[count] = team
        count += update[team] != 0
        if count * _SPARSE > known:
            return False
    for i in range(count - 1, -1, -1):
        row, weight = lower[linked[i]], update[linked[i]]
        for j in range(i + 1):
            other = np.uint64(linked[j])
            row[other] -= weight * update[other]
        update[linked[i]] = 0.0
    return True


@kernel
def flush(lower: Floats, pending: Floats, waiting: int, known: int) -> None:
    """Apply the pending updates to the first `known` teams, and clear them.

    Four rows take four updates at once, so that the processor waits on sums and not on memory.
    """
    for i in range(known % 4):
        for k in range(waiting):
            for j in range(i + 1):
                lower[i, j] -= pending[k, i] * pending[k, j]
    for i in range(known % 4, known, 4):
        first, second, third, fourth = lower[i], lower[i + 1], lower[i + 2], lower[i + 3]
        for k in range(0, waiting, 4):
            a, b = _four(pending, k, i), _four(pending, k, i + 1)
            c, d = _four(pending, k, i + 2), _four(pending, k, i + 3)
            for j in range(i + 4):
                x = _four(pending, k, j)
                first[j] -= _dot(a, x)
                second[j] -= _dot(b, x)
                third[j] -= _dot(c, x)
                fourth[j] -= _dot(d, x)
    for k in range(waiting):
        for i in range(known):
            pending[k, i] = 0.0


@kernel
def _four(pending: Floats, k: int, team: int) -> _Four:
    return pending[k, team], pending[k + 1, team], pending[k + 2, team], pending[k + 3, team]


@kernel
def _dot(a: _Four, b: _Four) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@kernel
def mirror(lower: Floats, known: int) -> None:
    """Make the matrix whole again."""
    for i in range(known):
        for j in range(i):
            lower[j, i] = lower[i, j]
