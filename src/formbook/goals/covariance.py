"""The strengths' covariance inside the filter: a lower triangle, less some pending updates.

The true matrix is `lower - pending.T @ pending`. Applying rank-one updates in blocks passes through
memory far less often. Unlike BLAS, it rounds alike on any number of threads.
"""

from formbook.compiled import kernel
from formbook.goals.scores import Floats

DEFERRED = 16  # a multiple of the eight that one pass along a row applies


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
def flush(lower: Floats, pending: Floats, waiting: int, known: int) -> None:
    """Apply the pending updates to the first `known` teams, and clear them."""
    for i in range(known):
        row = lower[i]
        for group in range(0, waiting, 8):
            w = pending[group : group + 8]
            a, b, c, d, e, f, g, h = w[:, i]
            for j in range(i + 1):
                first = a * w[0, j] + b * w[1, j] + c * w[2, j] + d * w[3, j]
                row[j] -= first + (e * w[4, j] + f * w[5, j] + g * w[6, j] + h * w[7, j])
    for k in range(waiting):
        for i in range(known):
            pending[k, i] = 0.0


@kernel
def mirror(lower: Floats, known: int) -> None:
    """Make the matrix whole again."""
    for i in range(known):
        for j in range(i):
            lower[j, i] = lower[i, j]
