"""The features of `boosted`, each as it stood before the match's date."""

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.geography import journeys, rest_days
from formbook.data.matches import SIDES
from formbook.data.team_figures import TeamFigures
from formbook.data.timeline import latest_before
from formbook.goals.fixtures import NameIndex, encode

_FULLY_RESTED = 14
_FORM_MATCHES = (5, 25)  # half-lives


def form(results: pl.DataFrame, elo: Floats, expected: Floats) -> pl.DataFrame:
    """After each match, each side's running means.

    They are of its own Elo, its opponents', and its goals for and against less those expected.
    """
    surprise = np.clip(results.select("home_score", "away_score").to_numpy() - expected, -4, 4)
    sides = pl.concat(
        results.select("date", team=f"{side}_team")
        .with_row_index()
        .with_columns(
            elo=elo[:, k], met=elo[:, 1 - k], scored=surprise[:, k], conceded=surprise[:, 1 - k]
        )
        for k, side in enumerate(SIDES)
    )
    figures = pl.col("elo", "met", "scored", "conceded")
    return sides.sort("index").select(
        "team",
        "date",
        *(figures.ewm_mean(half_life=n).over("team").name.suffix(f"_{n}") for n in _FORM_MATCHES),
        matches=pl.int_range(1, pl.len() + 1).over("team").clip(upper_bound=100),
    )


def features(
    fixtures: pl.DataFrame,
    elo: Floats,
    history: pl.DataFrame,
    forms: pl.DataFrame,
    inputs: TeamFigures,
) -> Floats:
    """(2, n, k): each match as it is listed, and with its sides exchanged. NaN is not known.

    `elo` is the two sides' points before each match.
    """
    f, days = encode(fixtures, NameIndex())[0], fixtures["date"]
    known = rest_days(fixtures, history).select(pl.all().clip(upper_bound=_FULLY_RESTED))
    if inputs.cities.height:
        known = known.hstack(journeys(fixtures, history, inputs.cities))

    def of_side(k: int, side: str) -> Floats:
        teams = fixtures[f"{side}_team"]
        own = latest_before(forms, teams, days).drop("team", "date")
        own = own.with_columns(pl.col("^(elo|met)_.*$") - pl.Series(elo[:, k]))
        own = own.hstack(known.select(f"^{side}_.*$"))
        if inputs.rankings.rows.height:  # standardised, since FIFA has changed its scale
            own = own.with_columns(fifa=inputs.rankings.standard(teams, days))
        if inputs.squads.rows.height:
            own = own.with_columns(squad=inputs.squads.on(teams, days))
        return np.column_stack([elo[:, k], own.cast(pl.Float64).to_numpy()])

    home, away = (of_side(k, side) for k, side in enumerate(SIDES))
    venue = [known[name].to_numpy() for name in known.columns if not name.startswith(SIDES)]
    shared = np.column_stack([f.at_home, f.importance, *venue])
    return np.stack([np.hstack([a, b, a - b, shared]) for a, b in ((home, away), (away, home))])
