"""Where the tables' simulated goals come from: ratings that stand still, or that drift."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, Protocol

import numpy as np

from formbook.arrays import Floats, Indices, Shorts
from formbook.competitions.batches import PATHS, Batch
from formbook.competitions.conditions import Condition, force
from formbook.competitions.progress import Progress
from formbook.competitions.strengths import WORLDS, Form, draw_form
from formbook.errors import FormbookError
from formbook.goals.model import Drifting, Forecaster
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import ScoreDistribution

SEASON_WORLDS = 1024
"""Over a season the ratings matter as much as luck does, so few paths share a draw of them."""

_PERIOD_DAYS = 45
_FEW_MATCHES = 200  # with no more, threads would spend a usual batch waiting for each other
_A_SEASON = 12  # matches a team, in the tables


class Play(NamedTuple):
    goals: Shorts  # (the tables' unlocked matches, 2, paths)
    form: Form  # at the end, for the knockouts


class Scoring(Protocol):
    widest: int  # the most paths in a batch

    @property
    def inputs(self) -> tuple[object, ...]:
        """The arrays and settings that its draws depend on, for the cache."""

    def play(self, batch: Batch) -> Play: ...


class Errors(NamedTuple):
    """The ratings' errors, period by period."""

    factor: Floats  # (periods, attacks and then defences, sources)
    periods: Indices  # of each of the competition's matches


def rating_errors(progress: Progress, model: Forecaster, on: date, drift: bool) -> Errors:
    """With `drift`, the errors move as the weeks pass. Knockouts are played in the last period."""
    teams, periods = progress.competition.teams, np.zeros(len(progress.matches), np.intp)
    if drift and not isinstance(model, Drifting):
        raise FormbookError("This model has no drift. Use --simulation static.")
    coming = [k for k, match in enumerate(progress.table_matches) if not match.result]
    if not (drift and coming and isinstance(model, Drifting)):
        return Errors(model.errors(teams, on)[None], periods)
    days = np.array([max(progress.matches[k].day or on, on).toordinal() for k in coming])
    periods[coming] = own = np.unique((days - days.min()) // _PERIOD_DAYS, return_inverse=True)[1]
    periods[len(progress.table_matches) :] = own.max()
    middles = np.bincount(own, days) // np.bincount(own)
    return Errors(model.errors_over(teams, [date.fromordinal(int(d)) for d in middles]), periods)


def outcomes_given(progress: Progress) -> Mapping[int, Condition]:
    """The conditions that leave a score to be drawn, by their row among the unlocked matches."""
    matches = (progress.matches[k] for k in progress.unlocked) if progress.given else ()
    return {row: match.given for row, match in enumerate(matches) if match.given}


class Drawn:
    """Each path draws the ratings' errors, and then every score at once.

    `log_rates` are the means of all the competition's matches.
    """

    def __init__(
        self, progress: Progress, log_rates: Floats, errors: Errors, scores: ScoreDistribution
    ) -> None:
        rows = progress.unlocked
        self._sides, self._periods = progress.sides[rows], errors.periods[rows, None]
        self._means = np.exp(log_rates[rows]).astype(np.float32)[..., None]
        self._errors, self._scores, self._given = errors.factor, scores, outcomes_given(progress)
        competition = progress.competition
        self._mark = competition.heeds_overtime and scores.has_overtime
        each = 2 * len(progress.table_matches) / len(competition.teams)
        seasonal = competition.season or (competition.is_long and each >= _A_SEASON)
        self._worlds = SEASON_WORLDS if seasonal else WORLDS
        self.widest = 2 * PATHS if len(progress.table_matches) <= _FEW_MATCHES else PATHS

    @property
    def inputs(self) -> tuple[object, ...]:
        return self._means, self._periods, self._errors, self._scores, self._given

    def play(self, batch: Batch) -> Play:
        form = draw_form(self._errors, self._worlds * batch.width // PATHS, batch.stream / "form")
        rates = form.attack[self._periods, self._sides]
        rates *= form.leak[self._periods, self._sides[:, ::-1]]
        rates *= self._means
        rates = np.ascontiguousarray(rates)
        goals = draw_scores(
            self._scores, rates, batch.width, batch.stream / "goals", mark=self._mark
        )
        force(self._given, self._scores, rates, goals, batch.stream, self._mark)
        return Play(goals, Form(form.attack[-1], form.leak[-1]))
