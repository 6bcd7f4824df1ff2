"""Fitting the dynamic race model's settings to the forecasts that they would have made.

The loss is the log loss of each finisher's place against the thresholds, plus that of finishing.
A prior holds each setting near its starting value, so a small file moves it little.
"""

from datetime import date
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.races import INDIVIDUAL, STARTED
from formbook.errors import FormbookError
from formbook.evaluation.descent import Space
from formbook.evaluation.points_calibration import calibrate
from formbook.evaluation.tuning import Tuned
from formbook.goals.bounds import bounds
from formbook.methods.points.model import PointsModel
from formbook.pools.history import Request
from formbook.pools.race_history import alone
from formbook.races.dynamic import Dynamic
from formbook.races.dynamic.parameters import Parameters
from formbook.races.dynamic.rows import Rows
from formbook.races.registry import create

MIN_RACES = 20
_WARM_UP = 0.1  # the share of the rows that only teach the ratings
_WEIGHT = 0.25  # outcomes overlap, within an athlete and within a race


def tune_races(request: Request, choice: Any, until: date | None) -> Tuned:
    """Fit a race model to the races before `until`."""
    sport, history = alone(request)
    history = history.filter(STARTED, pl.col("date") < (until or date.max))
    if isinstance(model := create(choice, sport), PointsModel):
        return calibrate(history, model)
    if not isinstance(model, Dynamic):
        raise FormbookError(f"Of the race models, dynamic and points are tuned, not {model.name}.")
    rows = Rows(history.filter(INDIVIDUAL))
    if (races := rows.frame["race_id"].n_unique()) < MIN_RACES:
        raise FormbookError(
            f"Tuning needs at least {MIN_RACES} races, and found {races}. "
            "Add results, or keep the shipped settings."
        )

    def losses(values: dict[str, float]) -> Floats:
        each = Dynamic(sport, Parameters(**values)).learn(rows)
        return each[int(_WARM_UP * len(each)) :]

    space = Space(model.parameters._asdict(), bounds(Parameters))
    before = losses(model.parameters._asdict())
    best = space.values(space.search(losses, np.full(len(before), _WEIGHT)))
    values = {name: float(f"{value:.3g}") for name, value in best.items()}
    days, after = rows.frame["date"], losses(best)
    return Tuned(
        Dynamic(sport, Parameters(**values)),
        {"model": model.name, "parameters": values},
        {"races": races, "first": days[0], "last": days[-1]}
        | {"loss_before": float(before.mean()), "loss_after": float(after.mean())},
        f"On the {races:,} races tuned to, {days[0]} to {days[-1]}, log loss went from "
        f"{before.mean():.4f} to {after.mean():.4f}.",
    )
