"""Leakage canaries: a disturbance that a forecast must not feel, and a leak that it must."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

import numpy as np
import polars as pl

from formbook.data.matches import PLAYED, as_fixtures
from formbook.goals.model import Model
from formbook.goals.scores import Rates
from formbook.goals.walk import walk

Disturbance = TypeVar("Disturbance")

# Whatever is known of a match only once it has been played.
_HINDSIGHT = pl.col("^(home|away)_(score|shots|shots_on_target|xg)$")


@dataclass(frozen=True)
class Canary:
    name: str
    quiet: bool  # the forecast did not feel what it must not see
    control_tripped: bool  # it did feel the same thing when that was leaked to it

    @property
    def passed(self) -> bool:
        return self.quiet and self.control_tripped


def canary(
    name: str,
    forecast: Callable[[Disturbance], Any],
    base: Disturbance,
    hidden: Disturbance,
    leaked: Disturbance,
) -> Canary:
    expected = forecast(base)
    return Canary(name, forecast(hidden) == expected, forecast(leaked) != expected)


def rewritten(matches: pl.DataFrame, since: date) -> pl.DataFrame:
    """The matches from a day on, with other scores, shots, expected goals and odds."""
    later = pl.col("date") >= since
    return matches.with_columns(
        pl.when(later).then(_HINDSIGHT + 2).otherwise(_HINDSIGHT),
        pl.when(later).then(pl.col("home_odds") + 1).otherwise("home_odds"),
    ).with_columns(pl.when(later).then(pl.col("home_score") + 3).otherwise("home_score"))


def walk_forward_canary(model: Model, matches: pl.DataFrame, day: date) -> Canary:
    """Rewrite a day and all after it. The control forecasts that day after learning from it."""
    played = matches.filter(PLAYED)
    that_day = (played["date"] == day).to_numpy()
    fixtures = as_fixtures(played.filter(that_day))

    def honest(rows: pl.DataFrame) -> Rates:
        return walk(model, rows, day)[1].take(that_day)

    def peeking(rows: pl.DataFrame) -> Rates:
        return walk(model, rows.filter(pl.col("date") <= day), date.max)[0].rates(fixtures)

    def unmoved(forecast: Callable[[pl.DataFrame], Rates]) -> bool:
        return np.array_equal(forecast(played).flat(), forecast(rewritten(played, day)).flat())

    return Canary("walk-forward", unmoved(honest), not unmoved(peeking))
