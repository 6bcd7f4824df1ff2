"""Additive models whose smoothness is chosen by restricted maximum likelihood (Wood, 2011).

Each smooth is rotated so that its penalty is diagonal. With A = X'WX + S and D the penalised
deviance, Newton's method finds the log smoothing parameters that minimise the Laplace criterion

    D / 2 + log|A| / 2 - log|S|+ / 2.

A Gaussian model has its scale profiled out, so (n - unpenalised) log(D) / 2 replaces D / 2.
"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from formbook.arrays import Floats
from formbook.methods.gam.splines import (
    Additive,
    Curve,
    Inputs,
    basis,
    logistic,
    roughness,
    spaced_knots,
)

_MAX_STEPS = 60
_LOG_SMOOTHING = -12.0, 18.0  # from no penalty to a straight line


class FitFailure(ArithmeticError):
    """The data do not determine the model, as when an input separates the outcomes."""


class _RemlProblem(NamedTuple):
    design: Floats  # the first column is the intercept
    outcome: Floats
    penalties: Floats  # (smooth, coefficient): the diagonal of each penalty
    binomial: bool

    def deviance(self, linear: Floats) -> float:
        if not self.binomial:
            return float(np.square(self.outcome - linear).sum())
        softplus = np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear)))
        return float(2 * (softplus.sum() - self.outcome @ linear))


class _Mode(NamedTuple):
    """The best coefficients for one choice of smoothing."""

    log_smoothing: Floats
    coefficients: Floats
    mean: Floats
    inverse: Floats  # of A
    scale: float
    criterion: float


def fit(inputs: Inputs, outcome: Floats, size: int, *, binomial: bool = True) -> Additive:
    """One smooth of `size` knots for each input that varies. A size of 2 gives straight lines."""
    with threadpool_limits(1, "blas"):  # on matrices this narrow, threads only wait
        return _fit(inputs, outcome, size, binomial)


def _fit(inputs: Inputs, outcome: Floats, size: int, binomial: bool) -> Additive:
    if np.ptp(outcome) == 0:
        raise FitFailure("every outcome is the same")
    knots = {name: spaced_knots(x, size) for name, x in inputs.items() if np.ptp(x) > 1e-9}
    smooths = [_smooth(inputs[name], at) for name, at in knots.items()]
    design = np.column_stack([np.ones(len(outcome)), *(columns for columns, _, _ in smooths)])
    if len(outcome) <= design.shape[1]:
        raise FitFailure("there are more coefficients than rows")
    owner = np.repeat(np.arange(len(smooths)), [len(at) - 1 for at in knots.values()])
    diagonal = np.concatenate([[], *(penalty for _, penalty, _ in smooths)])
    penalties = np.pad((owner == np.arange(len(smooths))[:, None]) * diagonal, ((0, 0), (1, 0)))
    problem = _RemlProblem(
        np.asfortranarray(design), outcome, penalties[penalties.any(1)], binomial
    )
    start = np.zeros(design.shape[1])
    start[0] = np.log(outcome.mean() / (1 - outcome.mean())) if binomial else outcome.mean()
    try:
        best = _smoothest(problem, start)
    except np.linalg.LinAlgError as error:
        raise FitFailure("the inputs are collinear") from error
    curves = {
        name: Curve(at.tolist(), (smooths[i][2] @ best.coefficients[1:][owner == i]).tolist())
        for i, (name, at) in enumerate(knots.items())
    }
    left = problem.deviance(design @ best.coefficients) / problem.deviance(design @ start)
    return Additive(float(best.coefficients[0]), curves, 1 - left, best.scale)


def _smooth(x: Floats, knots: Floats) -> tuple[Floats, Floats, Floats]:
    """Centred columns of unit size, their diagonal penalty, and the way back to knot values."""
    raw = basis(x, knots)
    centred = np.linalg.svd(raw.mean(axis=0)[None])[2][1:].T
    penalty, rotation = np.linalg.eigh(centred.T @ roughness(knots) @ centred)
    penalty[0] = 0  # the straight line
    back = centred @ rotation
    columns = raw @ back
    sizes = np.sqrt(np.square(columns).mean(axis=0))
    penalty /= sizes**2
    return columns / sizes, penalty / (penalty[1] if len(penalty) > 1 else 1), back / sizes


def _smoothest(problem: _RemlProblem, start: Floats) -> _Mode:
    best = _mode(problem, np.full(len(problem.penalties), 2.0), start)
    for _ in range(_MAX_STEPS):
        gradient, hessian = _derivatives(problem, best)
        if np.abs(gradient).max(initial=0) < 1e-3:
            break
        curvature, axes = np.linalg.eigh(hessian)
        step = -axes @ (axes.T @ gradient / np.maximum(np.abs(curvature), 1e-6))
        step /= max(np.abs(step).max() / 3, 1)
        for halvings in range(6):
            moved = np.clip(best.log_smoothing + step / 2**halvings, *_LOG_SMOOTHING)
            trial = _mode(problem, moved, best.coefficients)
            if trial.criterion < best.criterion:
                best = trial
                break
        else:
            break
    return best


def _mode(problem: _RemlProblem, log_smoothing: Floats, coefficients: Floats) -> _Mode:
    """Penalised iteratively reweighted least squares, with step halving."""
    design, outcome, penalties, binomial = problem
    penalty = np.exp(log_smoothing) @ penalties
    linear = design @ coefficients
    loss = problem.deviance(linear) + penalty @ coefficients**2
    for _ in range(_MAX_STEPS):
        mean = logistic(linear) if binomial else linear
        weighted = design * np.sqrt(mean * (1 - mean))[:, None] if binomial else design
        information = weighted.T @ weighted + np.diag(penalty)
        root, inverse = np.linalg.cholesky(information), np.linalg.inv(information)
        step = inverse @ ((outcome - mean) @ design - penalty * coefficients)
        if np.abs(step).max() < 1e-6:
            break
        for halvings in range(20):
            trial = coefficients + step / 2**halvings
            linear = design @ trial
            if (lower := problem.deviance(linear) + penalty @ trial**2) <= loss * (1 + 1e-12):
                break
        coefficients, loss = trial, lower
    else:
        raise FitFailure("the coefficients do not settle")
    free = len(outcome) - np.count_nonzero(penalty == 0)
    deviance = max(float(loss), 1e-12)
    misfit = deviance if binomial else free * np.log(deviance)
    volume = 2 * np.log(root.diagonal()).sum() - np.count_nonzero(penalties, 1) @ log_smoothing
    scale = 1.0 if binomial else float(deviance / free)
    return _Mode(
        log_smoothing,
        coefficients,
        mean,
        np.asarray(inverse, np.float64),
        scale,
        (misfit + volume) / 2,
    )


def _derivatives(problem: _RemlProblem, mode: _Mode) -> tuple[Floats, Floats]:
    """The criterion's exact gradient, and its Hessian with the weights and scale held fixed."""
    design, inverse, mean = problem.design, mode.inverse, mode.mean
    penalties = np.exp(mode.log_smoothing)[:, None] * problem.penalties
    pulls = penalties * mode.coefficients
    moves = -pulls @ inverse  # of the coefficients, for each log smoothing parameter
    direct = pulls @ mode.coefficients / mode.scale + penalties @ inverse.diagonal()
    gradient = direct - np.count_nonzero(penalties, axis=1)
    if problem.binomial:
        leverage = np.einsum("ij,ij->i", design @ inverse, design)
        gradient += moves @ ((leverage * mean * (1 - mean) * (1 - 2 * mean)) @ design)
    shared = 2 * moves @ pulls.T / mode.scale - penalties @ inverse**2 @ penalties.T
    return gradient / 2, (np.diag(direct) + shared) / 2
