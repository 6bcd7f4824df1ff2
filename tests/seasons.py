"""Made-up league seasons."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.competitions.schedule import round_robin


def season_rows(clubs=7, meetings=2, start=date(2024, 8, 10), goals=1.4, seed=0, names=None):
    """A whole made-up season, a round a week."""
    names = names or [f"Club {chr(65 + k)}{chr(97 + k)}" for k in range(clubs)]
    pairs, rng = list(round_robin(names, meetings)), np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "date": [start + timedelta(7 * (k // (len(names) // 2))) for k in range(len(pairs))],
            "home_team": [home for home, _ in pairs],
            "away_team": [away for _, away in pairs],
            "home_score": rng.poisson(goals, len(pairs)),
            "away_score": rng.poisson(goals, len(pairs)),
        }
    )
