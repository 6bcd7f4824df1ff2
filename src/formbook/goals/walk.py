"""A model's pass over results, in which awarded scores are forecast but never learned from."""

from itertools import pairwise

import numpy as np
import polars as pl

from formbook.data.matches import PLAYED
from formbook.goals.model import Model
from formbook.goals.scores import Rates


def walk(model: Model, results: pl.DataFrame) -> tuple[Model, Rates]:
    """The model after results that are in date order, and each row's pre-match forecast."""
    forecasts = np.empty((results.height, 5))
    days, played = results["date"], results.select(PLAYED).to_series().to_numpy()
    stops = days.search_sorted(days.filter(~played), side="left")
    for start, stop in pairwise(sorted({0, *stops, results.height})):
        rows, learn = results[start:stop], played[start:stop]
        if not learn.all():
            forecasts[start:stop][~learn] = model.rates(rows.filter(~learn)).flat()
        if learn.any():
            model, rates = model.absorb(rows.filter(learn))
            forecasts[start:stop][learn] = rates.flat()
    return model, Rates.from_flat(forecasts)
