"""Where a simulated season's goals come from: ratings that stand still, or that drift."""

from datetime import date
from typing import NamedTuple, Protocol

import numpy as np

from formbook.competitions.batches import PATHS, Batch
from formbook.competitions.leagues.season import Season
from formbook.competitions.ranking import Indices
from formbook.competitions.strengths import Form, draw_form
from formbook.errors import FormbookError
from formbook.goals.model import Drifting, Model
from formbook.goals.sampler import Shorts, draw_scores
from formbook.goals.scores import Floats, Rates, ScoreDistribution

WORLDS = 1024
"""Over a season the ratings matter as much as luck does, so few paths share a draw of them."""

_PERIOD_DAYS = 45


class Play(NamedTuple):
    goals: Shorts  # (the season's remaining matches, 2, PATHS)
    form: Form  # at the end, for any play-off


class Scoring(Protocol):
    @property
    def inputs(self) -> tuple[object, ...]:
        """The arrays and settings that its draws depend on, for the cache."""

    def play(self, batch: Batch) -> Play: ...


def drifting_errors(season: Season, model: Model, drift: bool) -> tuple[Indices, Floats]:
    """The period of each remaining match, and the ratings' errors in each period."""
    days = np.array([(season.matches[k].date or date.min).toordinal() for k in season.remaining])
    days = np.maximum(days, season.resumes.toordinal())
    periods = np.zeros(len(days), np.intp)
    errors: Floats = model.errors(season.teams, season.resumes)[None]
    if drift and not isinstance(model, Drifting):
        raise FormbookError(f"The model {model.name} has no drift. Use --simulation static.")
    if drift and len(days) and isinstance(model, Drifting):
        periods = np.unique((days - days.min()) // _PERIOD_DAYS, return_inverse=True)[1]
        middles = np.bincount(periods, days) // np.bincount(periods)
        errors = model.errors_over(season.teams, [date.fromordinal(int(d)) for d in middles])
    return periods, errors


class Drawn:
    """Each path draws the ratings' errors and, with `drift`, how they move as the weeks pass."""

    def __init__(
        self, season: Season, model: Model, rates: Rates, scores: ScoreDistribution, drift: bool
    ) -> None:
        periods, errors = drifting_errors(season, model, drift)
        self._means = np.exp(rates.mean).astype(np.float32)[..., None]
        self._sides, self._periods = season.sides[season.remaining], periods[:, None]
        self._errors, self._scores = errors, scores

    @property
    def inputs(self) -> tuple[object, ...]:
        return self._means, self._periods, self._errors, self._scores

    def play(self, batch: Batch) -> Play:
        form = draw_form(self._errors, WORLDS, batch.stream / "form")
        rates = form.attack[self._periods, self._sides]
        rates *= form.leak[self._periods, self._sides[:, ::-1]]
        rates *= self._means
        goals = draw_scores(
            self._scores, np.ascontiguousarray(rates), PATHS, batch.stream / "goals"
        )
        return Play(goals, Form(form.attack[-1], form.leak[-1]))
