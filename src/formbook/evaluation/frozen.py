"""Forecasts by a model that stops learning when a fold or a tournament opens."""

from datetime import date

import numpy as np
import polars as pl

from formbook.data.matches import conform
from formbook.goals.model import Model
from formbook.goals.scores import Rates
from formbook.goals.walk import walk
from formbook.methods.ensemble import Component, Ensemble

_FIXTURE = (
    *("date", "home_team", "away_team", "tournament", "season", "round"),
    *("neutral", "city", "country"),
)


def frozen_components(
    model: Model, results: pl.DataFrame, tested: pl.DataFrame, cutoff: pl.Expr
) -> list[Component]:
    """Forecast each tested match from the results before its `cutoff`, or its date if earlier."""
    cutoffs = tested.select(pl.min_horizontal(cutoff, "date")).to_series()
    fixtures, known = conform(tested.select(_FIXTURE)), date.min
    weights = np.ones((len(_members(model)), tested.height))
    forecasts = np.empty((*weights.shape, 5))
    for day in cutoffs.unique().sort():
        news = results.filter(pl.col("date").is_between(known, day, closed="left"))
        model, known, rows = walk(model, news, date.max)[0], day, (cutoffs == day).to_numpy()
        if isinstance(model, Ensemble):
            weights[:, rows] = model.weights[:, None]
        forecasts[:, rows] = [each.rates(fixtures.filter(rows)).flat() for each in _members(model)]
    scores = (each.scores for each in _members(model))
    return list(map(Component, weights, map(Rates.from_flat, forecasts), scores))


def _members(model: Model) -> tuple[Model, ...]:
    return model.members if isinstance(model, Ensemble) else (model,)
