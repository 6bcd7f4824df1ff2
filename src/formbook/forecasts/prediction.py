"""One model's view of a competition: its matches' rates, and the simulation that follows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

import numpy as np

from formbook.adjustments.shifts import Adjusted
from formbook.arrays import Indices
from formbook.competitions import what_if
from formbook.competitions.placings import Placing
from formbook.competitions.posterior import Posterior
from formbook.competitions.progress import Progress
from formbook.competitions.schedule import Setting
from formbook.competitions.scoring import Drawn, Errors, Scoring, rating_errors
from formbook.competitions.simulation import Simulation
from formbook.competitions.strengths import Strengths
from formbook.errors import FormbookError
from formbook.forecasts.adjuster import Adjuster
from formbook.goals.model import Forecaster
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.pools.fitting import Fit


@dataclass(eq=False)
class Prediction:
    """`model` is the fit's own, or a stand-in for it. `kind` is drift, static or chronological."""

    adjuster: Adjuster
    fit: Fit
    model: Forecaster
    scores: ScoreDistribution
    kind: str
    placings: Sequence[Placing] = ()
    extra_time_share: float | None = None

    @property
    def progress(self) -> Progress:
        assert self.adjuster.progress
        return self.adjuster.progress

    @cached_property
    def adjusted(self) -> Adjusted:
        """The competition's matches, before anything is learned from a what-if."""
        return self.adjuster.motivated(self._unmotivated, self.scores)

    @cached_property
    def posterior(self) -> Posterior:
        return what_if.learn(self.progress, self.adjusted.rates.mean, self.errors, self.scores)

    @cached_property
    def rates(self) -> Rates:
        """In the light of a what-if, except that a supposed match keeps its forecast."""
        if not self.progress.given:
            return self.adjusted.rates
        settled = [
            k for k, match in enumerate(self.progress.matches) if match.result or match.given
        ]
        return self.posterior.revise(self.adjusted.rates, self._sides, keep=settled)

    def simulation(self, watched: Sequence[int] | None = None) -> Simulation:
        if lacking := self.progress.lacking:
            raise FormbookError(f"{self.progress.competition.spec.title}: {lacking}")
        progress, errors, strengths = self.progress, self.errors, self.strengths
        shift = np.zeros((len(progress.matches), 2))
        if progress.given:
            errors = errors._replace(factor=self.posterior.errors)
            shift = self.posterior.shift(self._sides)
            strengths = strengths.shifted(self.posterior.bias[-1])
        scoring: Scoring
        if self.kind == "chronological":
            from formbook.methods.leagues.chronological import Chronological

            mean, covariance = self._unmotivated.rates
            policy = self.adjuster.policies.motivation
            scoring = Chronological(
                progress, Rates(mean + shift, covariance), errors, self.scores, policy
            )
        else:
            scoring = Drawn(progress, self.adjusted.rates.mean + shift, errors, self.scores)
        shifts = self.adjuster.knockouts(self.adjusted)
        return Simulation(
            progress, scoring, strengths, shifts, self.placings, self.extra_time_share, watched
        )

    @cached_property
    def _unmotivated(self) -> Adjusted:
        return self.adjuster.stack(self.fit, self.progress.matches, self.model)

    @property
    def _sides(self) -> Indices:
        """Each match's rows among the errors of all the periods."""
        return self.progress.sides + self.errors.factor.shape[1] * self.errors.periods[:, None]

    @property
    def errors(self) -> Errors:
        on = self.adjuster.on if self.progress.competition.is_long else self._day
        make = partial(rating_errors, self.progress, self.model, on, self.kind != "static")
        return self.adjuster.once(make, "errors", id(self.model), self.kind != "static")

    @property
    def strengths(self) -> Strengths:
        """The ratings for the knockouts, in the country that stages the most of them."""
        competition = self.progress.competition

        def make() -> Strengths:
            settings = self._knockouts or [match.setting for match in self.progress.matches]
            lands = Counter(setting.land for setting in settings)
            last = next((m.label for m in reversed(self.progress.table_matches)), competition.label)
            labels = {
                "tournament": last,
                "season": competition.season,
                "country": next(iter(dict(lands.most_common(1))), None),
            }
            return Strengths.of(self.model, self.scores, competition.teams, self._day, **labels)

        return replace(self.adjuster.once(make, "strengths", id(self.model)), scores=self.scores)

    @property
    def _knockouts(self) -> list[Setting]:
        rounds = self.progress.competition.knockouts
        return [leg for stage in rounds for tie in stage.pairings for leg in tie.legs]

    @cached_property
    def _day(self) -> date:
        """The middle of what is left to play, or the end of a long competition."""
        on = self.adjuster.on
        settings = [*(m.setting for m in self.progress.table_matches), *self._knockouts]
        days = sorted(setting.date for setting in settings if setting.date and setting.date >= on)
        return days[-1 if self.progress.competition.is_long else len(days) // 2] if days else on
