"""Where a simulated season's goals come from: ratings that stand still, or that drift."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from formbook.arrays import Floats, Indices, Shorts
from formbook.competitions.batches import PATHS, Batch
from formbook.competitions.conditions import Condition, force, unplaced
from formbook.competitions.leagues.season import Season
from formbook.competitions.posterior import Posterior
from formbook.competitions.strengths import Form, draw_form
from formbook.errors import FormbookError
from formbook.goals.model import Drifting, Model
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import Rates, ScoreDistribution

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


def place_conditions(season: Season, conditions: Sequence[Condition]) -> dict[int, Condition]:
    """Each condition by its match's row among those remaining."""
    certain = {r: season.matches[k] for r, k in enumerate(season.remaining) if season.is_certain(k)}
    coming = dict(sorted(certain.items(), key=lambda item: item[1].date or date.max))
    given: dict[int, Condition] = {}
    for condition in conditions:
        if (row := condition.among(coming)) is None:
            raise unplaced(condition, given.values())
        given[row] = condition.facing(coming.pop(row))
    return given


class Drawn:
    """Each path draws the ratings' errors and, with `drift`, how they move as the weeks pass.

    `rates` are those of the remaining matches in the light of the conditions `given`, except that
    a supposed match keeps the forecast it had.
    """

    def __init__(
        self,
        season: Season,
        model: Model,
        rates: Rates,
        scores: ScoreDistribution,
        drift: bool,
        given: Mapping[int, Condition] | None = None,
    ) -> None:
        periods, errors = drifting_errors(season, model, drift)
        self._sides, self._periods = season.sides[season.remaining], periods[:, None]
        self._scores, self._given = scores, given or {}
        posterior, sides = Posterior(errors), self._sides + errors.shape[1] * self._periods
        for row, condition in self._given.items():
            chance = partial(condition.chance, scores)
            posterior.observe(condition, sides[row], rates.mean[row], chance)
        self.chances, self.rates = posterior.chances, rates
        self._errors, self._bias = posterior.errors, posterior.bias[-1]
        self._means = np.exp(rates.mean + posterior.shift(sides)).astype(np.float32)[..., None]
        if given:
            self.rates = posterior.revise(rates, sides, keep=list(given))

    @property
    def inputs(self) -> tuple[object, ...]:
        return self._means, self._periods, self._errors, self._scores, self._given

    def play(self, batch: Batch) -> Play:
        form = draw_form(self._errors, WORLDS, batch.stream / "form")
        rates = form.attack[self._periods, self._sides]
        rates *= form.leak[self._periods, self._sides[:, ::-1]]
        rates *= self._means
        goals = draw_scores(
            self._scores, np.ascontiguousarray(rates), PATHS, batch.stream / "goals"
        )
        force(self._given, self._scores, rates, goals, batch.stream)
        attack, defence = np.split(np.exp(self._bias).astype(np.float32)[:, None], 2)
        return Play(goals, Form(form.attack[-1] * attack, form.leak[-1] / defence))
