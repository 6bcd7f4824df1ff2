"""Finding a few dozen hyperparameters with few passes over the data."""

from collections.abc import Callable

import numpy as np

from formbook.goals.scores import Floats

MAX_STEPS = 8
_NUDGE = 0.01
_LONGEST_STEP = 2.0
_SMALLEST_GAIN = 0.05


def descend(
    losses: Callable[[Floats], Floats],
    weights: Floats,
    start: Floats,
    low: Floats,
    high: Floats,
    on_step: Callable[[int], None],
) -> Floats:
    """Minimise `weights @ losses(x) + |x|² / 2` between bounds: a standard normal prior on x.

    `losses` gives minus the log likelihood of each observation. The outer product of their
    gradients then estimates the Hessian (Berndt, Hall, Hall and Hausman), so that one pass for
    each parameter buys a Newton step. One that has no effect is not tried again.
    """
    x, current, live = start, losses(start), np.arange(len(start))
    for count in range(1, MAX_STEPS + 1):
        on_step(count)
        nudges = np.diag(np.where(x + _NUDGE > high, -_NUDGE, _NUDGE))
        slopes = np.zeros((len(x), len(current)))
        for k in live:
            slopes[k] = (losses(x + nudges[k]) - current) / nudges[k, k]
        live = np.flatnonzero(slopes.any(axis=1))
        gradient, hessian = slopes @ weights + x, (slopes * weights) @ slopes.T + np.eye(len(x))
        free = np.where(gradient > 0, x > low, x < high)
        step = np.zeros(len(x))
        step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        for length in (1, 0.4, 0.1):
            trial = np.clip(x + length * step, low, high)
            tried = losses(trial)
            gain = weights @ (current - tried) + (x @ x - trial @ trial) / 2
            if gain > 0:
                x, current = trial, tried
                break
        if gain < _SMALLEST_GAIN:
            break
    return x
