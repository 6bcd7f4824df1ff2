"""Select a model's inputs, with fallbacks for when its fit fails."""

from contextlib import suppress
from itertools import combinations

import numpy as np

from formbook.arrays import Floats
from formbook.methods.gam import reml
from formbook.methods.gam.form import OVERALL, OWN, POINTS
from formbook.methods.gam.ratings import SCALE, START
from formbook.methods.gam.splines import Additive, Curve, Inputs

MIN_ROWS = 50
_MIN_EVENTS = 5  # of each outcome, for each input

_SLOPE = START / SCALE
UNFITTED = Additive(-_SLOPE, {OVERALL: Curve([0.0, 1.0], [0.0, _SLOPE])})
"""Elo's own odds of beating the best in the field, for when there is too little to fit."""


def best_subset(inputs: Inputs, outcome: Floats, *, positive: bool = False) -> list[str]:
    """The inputs of the linear regression with the lowest BIC, of all with at least one.

    With `positive`, those with negative slopes are then dropped until none is left.
    """
    names, rows = [name for name, x in inputs.items() if np.ptp(x) > 1e-9], len(outcome)
    if not names or np.ptp(outcome) == 0:
        return []
    correlation = np.asarray(np.corrcoef([*(inputs[name] for name in names), outcome]))
    gram, target = correlation[:-1, :-1] + 1e-10 * np.eye(len(names)), correlation[-1, :-1]
    best = []
    for size in range(1, len(names) + 1):
        sets = np.array(list(combinations(range(len(names)), size)))
        slopes = np.linalg.solve(gram[sets[:, :, None], sets[:, None]], target[sets, None])[..., 0]
        unexplained = np.maximum(1 - (slopes * target[sets]).sum(axis=1), 1e-12)
        bic = rows * np.log(unexplained.min()) + size * np.log(rows)
        best.append((bic, sets[unexplained.argmin()]))
    kept = min(best, key=lambda pair: pair[0])[1]
    while positive and (wrong := np.linalg.solve(gram[np.ix_(kept, kept)], target[kept]) < 0).any():
        kept = kept[~wrong]
    return [names[i] for i in kept]


def chosen_fit(
    inputs: Inputs, outcome: Floats, size: int, *, positive: bool, binomial: bool = True
) -> Additive | None:
    """The first that can be fitted of: the best subset, the fallback pair, and that pair as lines.

    None if there are too few rows, or nothing can be fitted.
    """
    if len(outcome) < MIN_ROWS:
        return None
    events = min(outcome.sum(), (1 - outcome).sum()) if binomial else len(outcome)
    chosen = best_subset(inputs, outcome, positive=positive) or [POINTS]
    for names, knots in ((chosen, size), ([POINTS, OWN], size), ([POINTS, OWN], 2)):
        if events >= _MIN_EVENTS * len(names):
            with suppress(reml.FitFailure):
                return reml.fit({n: inputs[n] for n in names}, outcome, knots, binomial=binomial)
    return None
