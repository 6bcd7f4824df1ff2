"""Fit hyperparameters by Newton's method, with few passes over the data."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Floats
from formbook.goals.bounds import Within
from formbook.work import progress
from formbook.work.parallel import cores, each

MAX_STEPS = 8
_USUAL_STEPS = 1.5  # in passes for every parameter: most steps leave half of them out
_NUDGE = 0.01
_LONGEST_STEP = 2.0
_SMALLEST_GAIN = 0.05


@dataclass(frozen=True)
class Space:
    """Parameters as distances from their starting values, in standard deviations of a prior."""

    origin: Mapping[str, float]
    ranges: Mapping[str, Within]

    def values(self, x: Floats) -> dict[str, float]:
        moves = zip(self.ranges.items(), x.tolist(), strict=True)
        return {key: within.move(self.origin[key], step) for (key, within), step in moves}

    def search(
        self,
        losses: Callable[[dict[str, float]], Floats],
        weights: Floats,
        start: Floats | None = None,
    ) -> Floats:
        """The point whose values have the least loss, sought from `start` or from the origin."""
        ends = [[r.distance(self.origin[key], end) for end in r] for key, r in self.ranges.items()]
        start = np.zeros(len(ends)) if start is None else start
        return descend(lambda x: losses(self.values(x)), weights, start, *np.transpose(ends))


def descend(
    losses: Callable[[Floats], Floats], weights: Floats, start: Floats, low: Floats, high: Floats
) -> Floats:
    """Minimise `weights @ losses(x) + |x|² / 2` between bounds: a standard normal prior on x.

    `losses` gives minus the log likelihood of each observation. The outer product of their
    gradients then estimates the Hessian (Berndt, Hall, Hall and Hausman), so that one pass for
    each parameter buys a Newton step. Those passes are shared among the workers. A parameter
    that has no effect is not tried again.
    """
    with progress.stage("Tuning") as stage:
        losses(start)  # the first pass also loads the kernels, so it says little of the rest
        began = time.perf_counter()
        x, current, live = start, losses(start), np.arange(len(start))
        saving = (time.perf_counter() - began) * len(x) * _USUAL_STEPS * (1 - 1 / cores())
        for count in range(1, MAX_STEPS + 1):
            stage.text = f"Tuning step {count} of at most {MAX_STEPS}"
            nudges = np.diag(np.where(x + _NUDGE > high, -_NUDGE, _NUDGE))
            slopes = np.zeros((len(x), len(current)))
            for k, nudged in zip(
                live, each(losses, list(x + nudges[live]), "passes", saving), strict=True
            ):
                slopes[k] = (nudged - current) / nudges[k, k]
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
