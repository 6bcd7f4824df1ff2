"""Small made-up tournaments, results and strengths."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.competitions.competition import Competition
from formbook.competitions.format import Format
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.competitions.scoring import Drawn, Errors
from formbook.competitions.simulation import Simulation
from formbook.competitions.strengths import Strengths
from formbook.data.matches import conform
from formbook.goals.scores import ScoreDistribution

START = date(2020, 6, 1)
HEAD_TO_HEAD = ["head_to_head_points", "head_to_head_goal_difference", "head_to_head_goals_scored"]
GOALS = ["goal_difference", "goals_scored"]


def cup(**keys):
    return Competition("cup", Format.model_validate({"title": "Cup", "start": START, **keys}))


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


def progress_of(made, matches=None, orders=()):
    return Progress(made, [] if matches is None else rows_of(made, matches), orders)


class Rated(NamedTuple):
    strengths: Strengths
    errors: np.ndarray

    def log_rates(self, progress):
        """Of each known match. The tables of `strengths` are neutral, at home and away."""
        table, rates = self.strengths.log_rates, []
        for match, (a, b) in zip(progress.matches, progress.sides, strict=True):
            ground = {None: (0, 0), match.home: (1, 2), match.away: (2, 1)}[match.host]
            rates.append((table[ground[0], a, b], table[ground[1], b, a]))
        return np.reshape(rates, (-1, 2))

    def errors_of(self, progress):
        return Errors(self.errors[None], np.zeros(len(progress.matches), np.intp))

    def simulation(self, progress, **options):
        rates, errors = self.log_rates(progress), self.errors_of(progress)
        scoring = Drawn(progress, rates, errors, self.strengths.scores)
        return Simulation(progress, scoring, self.strengths, **options)


def strengths(ratings, home=0.0, errors=None, **scores):
    """Each side's log rate is 0.2 plus its lead in rating, plus or minus `home`."""
    ratings = np.asarray(ratings, float)
    neutral = 0.2 + ratings[:, None] - ratings
    errors = np.zeros((2 * len(ratings), 0)) if errors is None else errors
    table = np.stack([neutral, neutral + home, neutral - home])
    return Rated(Strengths(table, ScoreDistribution(**scores)), errors)


def chances_of(simulation, tally):
    """Each event's chances by team, with those of first place in a group."""
    competition = simulation.progress.competition
    found = dict(zip(simulation.tallier.events, tally.chances, strict=True))
    for name in competition.place_events:
        found[name] = tally.places[list(competition.events[name])].sum(axis=0) / tally.paths.sum()
    return found
