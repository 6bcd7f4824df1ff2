"""Fitting the dynamic race model's settings to the forecasts that they would have made.

The loss is the log loss of each finisher's place against the thresholds, plus that of finishing.
A prior holds each setting near its starting value, so a small file moves it little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.races import INDIVIDUAL, STARTED
from formbook.data.sports import Sport
from formbook.errors import FormbookError
from formbook.evaluation.descent import descend
from formbook.evaluation.points_calibration import Calibrated, calibrate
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


@dataclass(frozen=True)
class TunedRaces:
    parameters: Parameters
    races: int
    first: date
    last: date
    loss_before: float
    loss_after: float  # on the same races, so it flatters

    def to_dict(self) -> dict[str, Any]:
        fit = {**vars(self), "first": str(self.first), "last": str(self.last)}
        return {"model": Dynamic.name, "parameters": fit.pop("parameters")._asdict(), "fit": fit}

    def to_toml(self) -> str:
        """A file whose path serves wherever a model's name does, laid out as in a sport's file."""
        head = f"# Tuned by `formbook tune` on {self.races:,} races, {self.first} to {self.last}."
        values = (f"{name} = {value:.3g}" for name, value in self.parameters._asdict().items())
        return "\n".join([head, f"[models.{Dynamic.name}]", *values, ""])

    def __str__(self) -> str:
        return (
            f"On the {self.races:,} races tuned to, {self.first} to {self.last}, log loss went "
            f"from {self.loss_before:.4f} to {self.loss_after:.4f}."
        )


def tune_races(request: Request, model: Any, until: date | None) -> TunedRaces | Calibrated:
    sport, history = alone(request)
    if isinstance(initial := create(model, sport), PointsModel):
        return calibrate(history, initial, until)
    if not isinstance(initial, Dynamic):
        raise FormbookError(
            f"Of the race models, dynamic and points are tuned, not {initial.name}."
        )
    return tune([(sport, history)], initial.parameters, until)


def tune(
    histories: Sequence[tuple[Sport, pl.DataFrame]],
    initial: Parameters,
    until: date | None = None,
) -> TunedRaces:
    """One set of settings for all these sports, from their races before `until`."""
    earlier = (INDIVIDUAL, STARTED, pl.col("date") < (until or date.max))
    trials = [(sport, Rows(history.filter(earlier))) for sport, history in histories]
    if (races := sum(rows.frame["race_id"].n_unique() for _, rows in trials)) < MIN_RACES:
        raise FormbookError(
            f"Tuning needs at least {MIN_RACES} races, and found {races}. "
            "Add results, or keep the shipped settings."
        )
    ranges = list(zip(bounds(Parameters).values(), initial, strict=True))

    def parameters(x: Floats) -> Parameters:
        return Parameters(*(span.move(at, by) for (span, at), by in zip(ranges, x, strict=True)))

    def losses(x: Floats) -> Floats:
        each = (Dynamic(sport, parameters(x)).learn(rows) for sport, rows in trials)
        return np.concatenate([loss[int(_WARM_UP * len(loss)) :] for loss in each])

    low, high = np.array([[span.distance(at, end) for end in span] for span, at in ranges]).T
    before = losses(origin := np.zeros(len(ranges)))
    best = descend(losses, np.full(len(before), _WEIGHT), origin, low, high)
    days = pl.concat(rows.frame["date"] for _, rows in trials).sort()
    return TunedRaces(
        parameters(best), races, days[0], days[-1], before.mean(), losses(best).mean()
    )
