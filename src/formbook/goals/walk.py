"""A model's pass over results, in which awarded scores are forecast but never learned from."""

from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl

from formbook.data.matches import PLAYED
from formbook.goals.model import Lazy, Model
from formbook.goals.scores import Rates


def walk(model: Model, results: pl.DataFrame, since: date = date.min) -> tuple[Model, Rates]:
    """The model after results that are in date order, and each row's pre-match forecast.

    Forecasts from before `since` are not wanted, and a `Lazy` model leaves them NaN.
    """
    forecasts, first = np.full((results.height, 5), np.nan), 0
    if isinstance(model, Lazy) and (first := int((results["date"] < since).sum())):
        model = model.learn(results.head(first).filter(PLAYED))
    days, played = results["date"], results.select(PLAYED).to_series().to_numpy()
    stops = days.search_sorted(days.filter(~played), side="left").clip(first)
    for start, stop in pairwise(sorted({first, *stops, results.height})):
        rows, learn = results[start:stop], played[start:stop]
        if not learn.all():
            forecasts[start:stop][~learn] = model.rates(rows.filter(~learn)).flat()
        if learn.any():
            model, rates = model.absorb(rows.filter(learn))
            forecasts[start:stop][learn] = rates.flat()
    return model, Rates.from_flat(forecasts)
