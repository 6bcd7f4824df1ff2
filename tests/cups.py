"""Small made-up tournaments, results and strengths."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.competitions.format import Format
from formbook.competitions.strengths import Strengths
from formbook.competitions.tournament import Tournament
from formbook.data.matches import conform
from formbook.goals.scores import ScoreDistribution

START = date(2020, 6, 1)
HEAD_TO_HEAD = ["head_to_head_points", "head_to_head_goal_difference", "head_to_head_goals_scored"]
GOALS = ["goal_difference", "goals_scored"]


def cup(**keys):
    return Tournament("cup", Format.model_validate({"title": "Cup", "start": START, **keys}))


def knockout(*ties, name="Final", first=1, **rules):
    listed = [{"match": first + k, "home": a, "away": b} for k, (a, b) in enumerate(ties)]
    return {"name": name, "ties": listed, **rules}


def results(*rows):
    """Rows of (home, away, home score, away score[, more columns]), on successive days."""
    records = [
        dict(zip(("home_team", "away_team", "home_score", "away_score"), row, strict=False))
        | {"date": START + timedelta(k), "source": "today.csv", "line": k + 2, "typed": True}
        | (row[4] if len(row) > 4 else {})
        for k, row in enumerate(rows)
    ]
    return conform(pl.DataFrame(records, infer_schema_length=None))


def strengths(ratings, home=0.0, errors=None, **scores):
    """Each side's log rate is 0.2 plus its lead in rating, plus or minus `home`."""
    ratings = np.asarray(ratings, float)
    neutral = 0.2 + ratings[:, None] - ratings
    errors = np.zeros((2 * len(ratings), 0)) if errors is None else errors
    table = np.stack([neutral, neutral + home, neutral - home])
    return Strengths(table, errors, ScoreDistribution(**scores))
