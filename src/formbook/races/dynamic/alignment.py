"""Series of different strength, brought to one scale by the athletes who race in several.

The filter rates each athlete apart. When a village's best lose in a national race, it marks them
down and leaves the rest of the village as it was. Here each series moves as a whole.
"""

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from formbook.arrays import Floats

_SERIES_SD, _VISITOR_SD = 3.0, 1.5  # the priors of a series' shift, and of a visitor's own
_SLOPE = 1.1  # log odds of finishing ahead, for a unit of skill
_DUELS = 3.0  # one result is worth about so many independent duels


def shifts(rows: pl.DataFrame) -> pl.DataFrame:
    """What to add to each athlete's level, by a Bradley-Terry fit to the visitors' places.

    `rows` are results, with each one's `series` and the athlete's present `skill`.
    """
    athletes = rows.group_by("athlete", maintain_order=True).agg(
        home=pl.col("series").mode().min(), visitor=pl.col("series").n_unique() > 1
    )
    placed = rows.drop_nulls("place").join(athletes.with_row_index("who"), "athlete")
    placed = placed.select("race_id", "who", "visitor", "place", "skill").sort("race_id", "who")
    duels = (
        placed.filter("visitor")
        .join(placed, "race_id", maintain_order="left_right")
        .filter(pl.col("who") != pl.col("who_right"))
        .select(
            "who",
            "who_right",
            gap=pl.col("skill") - pl.col("skill_right"),
            won=((pl.col("place_right") - pl.col("place")).sign() + 1) / 2,
            weight=(_DUELS / pl.len().over("race_id", "who")).clip(0, 1),
        )
    )
    one, other, gap, won, weight = (column.to_numpy() for column in duels)
    home, visitor = athletes["home"].to_numpy(), athletes["visitor"].to_numpy()
    series, size = int(home.max()) + 1, len(home)

    def moved(z: Floats) -> Floats:
        return np.asarray(_SERIES_SD * z[home] + _VISITOR_SD * visitor * z[series:])

    def loss(z: Floats) -> tuple[float, Floats]:
        shift = moved(z)
        odds = _SLOPE * (gap + shift[one] - shift[other])
        pull = _SLOPE * weight * (expit(odds) - won)
        pull = np.bincount(one, pull, size) - np.bincount(other, pull, size)
        slopes = [_SERIES_SD * np.bincount(home, pull, series), _VISITOR_SD * visitor * pull]
        return weight @ (np.logaddexp(0, odds) - won * odds) + z @ z / 2, np.hstack(slopes) + z

    best = minimize(loss, np.zeros(series + size), jac=True, method="L-BFGS-B").x
    return athletes.select("athlete", shift=moved(best))
