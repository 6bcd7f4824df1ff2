"""The Dixon-Coles likelihood, and its maximum by Newton's method with analytic derivatives."""

from types import ModuleType
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.methods.refitted.regression import Prior, TrainingSet

MAX_TEAMS = 2000
_STEPS = 100
_CLOSE_ENOUGH = 1e-8  # in log posterior
_LEAST_TAU = 1e-3


class Mode(NamedTuple):
    coefficients: Floats
    rho: float
    precision: Floats  # of the coefficients


def low_score_term(goals: Floats, rates: Floats, xp: ModuleType = np) -> Floats:
    """The t in tau = 1 + rho t: -λμ at 0-0, λ at 0-1, μ at 1-0, -1 at 1-1, and otherwise 0."""
    factors = xp.where(goals == 0, rates, xp.where(goals == 1, -1.0, 0.0))
    return -factors[:, 0] * factors[:, 1]


def log_likelihoods(goals: Floats, log_rates: Floats, rho: float, xp: ModuleType = np) -> Floats:
    """Each match's log likelihood, less the factorials. `xp` is NumPy or its twin in JAX."""
    rates = xp.exp(log_rates)
    tau = xp.maximum(1 + rho * low_score_term(goals, rates, xp), _LEAST_TAU)
    return (goals * log_rates - rates).sum(axis=1) + xp.log(tau)


def maximise(
    sample: TrainingSet, prior: Prior, rho: float | None, start: Floats | None = None
) -> Mode:
    """The posterior's mode. A `rho` of None is estimated too."""
    from scipy.linalg import cho_factor, cho_solve

    if len(sample.teams) > MAX_TEAMS:
        raise FormbookError(
            f"These matches have {len(sample.teams):,} teams, and this model rates at most "
            f"{MAX_TEAMS:,} together. Split them into pools, or use the model dynamic."
        )

    def height(point: Floats) -> float:
        log_rates = sample.design.log_rates(point) + np.log(sample.exposure)
        fit = (sample.weight * log_likelihoods(sample.goals, log_rates, point[-1])).sum()
        return float(fit - (((point[:-1] - prior.mean) / prior.sd) ** 2).sum() / 2)

    point = np.append(prior.mean if start is None else start, rho or 0.0)
    reached = height(point)
    for _ in range(_STEPS):
        slope, precision, rho_precision = derivatives(sample, prior, point)
        step = np.append(
            cho_solve(cho_factor(precision, check_finite=False), slope[:-1], check_finite=False),
            slope[-1] / rho_precision if rho is None else 0,
        )
        step /= max(1, np.abs(step).max())
        while (next_height := height(point + step)) < reached - _CLOSE_ENOUGH:
            step /= 2
        point, gained, reached = point + step, next_height - reached, next_height
        if gained < _CLOSE_ENOUGH:
            return Mode(point[:-1], float(point[-1]), precision)
    raise FormbookError(
        f"The fit did not converge in {_STEPS} steps. Lower strength_sd in a model file."
    )


def derivatives(sample: TrainingSet, prior: Prior, point: Floats) -> tuple[Floats, Floats, float]:
    """The gradient, and the information on the coefficients (Poisson's) and on rho."""
    (slot, loading), weight, size = sample.design, sample.weight, len(prior.mean)
    rates = np.exp(sample.design.log_rates(point)) * sample.exposure
    term = low_score_term(sample.goals, rates)
    tau = 1 + point[-1] * term
    by_rho = np.where(tau > _LEAST_TAU, term / np.maximum(tau, _LEAST_TAU), 0)
    by_log_rate = sample.goals - rates + (sample.goals == 0) * point[-1] * by_rho[:, None]

    pulls = np.einsum("ns,nsk->nk", weight[:, None] * by_log_rate, loading)
    slope = np.bincount(slot.ravel(), pulls.ravel(), size) - (point[:-1] - prior.mean) / prior.sd**2
    blocks = (loading * (weight[:, None] * rates)[..., None]).transpose(0, 2, 1) @ loading
    cells = (size * slot[:, :, None] + slot[:, None, :]).ravel()
    information = np.bincount(cells, blocks.ravel(), size**2).reshape(size, size)
    return (
        np.append(slope, (weight * by_rho).sum()),
        np.add(information, np.diag(prior.sd**-2), dtype=np.float64),
        float((weight * by_rho**2).sum()) + 1,
    )
