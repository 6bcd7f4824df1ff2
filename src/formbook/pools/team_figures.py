"""The squad values and FIFA points of a pool's teams, as far as a run may see them."""

from datetime import date

import numpy as np
import polars as pl

from formbook.data.team_figures import TeamFigures
from formbook.pools.history import History


def squad_values(history: History, files: list[str], on: date) -> dict[str, float]:
    """In euros: the latest before a day, from the files or else from the store."""
    logs = TeamFigures.read([], files, None).knowing(history.pool, history.as_of).squads
    teams = pl.Series(sorted(history.names.known), dtype=pl.String)
    values = np.expm1(logs.on(teams, pl.repeat(on, len(teams), eager=True)).to_numpy())
    return {team: round(value) for team, value in zip(teams, values, strict=True) if value > 0}


def fifa_points(history: History, teams: pl.Series, on: date) -> pl.Series:
    """The latest in the store before a day."""
    points = TeamFigures().knowing(history.pool, history.as_of).rankings
    return points.on(teams, pl.repeat(on, len(teams), eager=True))
