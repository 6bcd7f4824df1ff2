"""Rating errors over several days, as a linear function of standard normal draws."""

import numpy as np

from formbook.arrays import Floats


def factor(shared: Floats, strength: Floats, pace: Floats) -> Floats:
    """The (days, 2n, r) factor of attack and defence errors.

    `shared` (n, n) is the covariance of the strengths' lasting errors. `strength` and `pace`,
    (n, days, days), are each team's own errors on top, with their covariance across days.
    """
    teams, days = strength.shape[:2]
    lasting = np.broadcast_to(cholesky(shared), (days, teams, teams))
    own, tempo = (
        np.einsum("ide,ij->diej", cholesky(part), np.eye(teams)).reshape(days, teams, days * teams)
        for part in (strength, pace)
    )
    columns = np.block([[lasting, own, tempo], [lasting, own, -tempo]])
    return np.asarray(columns[:, :, columns.any(axis=(0, 1))])


def across_days(variance: Floats, years: Floats, lifetime: float = np.inf) -> Floats:
    """The covariance (n, days, days) of errors that have these variances (n, days) and fade."""
    earlier = np.minimum.outer(np.arange(len(years)), np.arange(len(years)))
    return np.asarray(variance[:, earlier] * np.exp(-np.abs(years[:, None] - years) / lifetime))


def cholesky(covariance: Floats) -> Floats:
    """The lower factors of a stack of matrices, which may be singular.

    LAPACK's rounding varies with the processor and its threads; a seeded forecast must not.
    """
    lower = covariance.copy()
    for k in range(lower.shape[-1]):
        pivot = lower[..., k, k, None].copy()
        lower[..., k:, k] *= (pivot > 1e-14) / np.sqrt(np.maximum(pivot, 1e-14))
        column = lower[..., k + 1 :, k]
        lower[..., k + 1 :, k + 1 :] -= column[..., :, None] * column[..., None, :]
    return np.tril(lower)
