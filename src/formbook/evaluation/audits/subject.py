"""A competition that is loaded and fitted once, and then made ready to play under any change."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.arrays import Floats
from formbook.competitions.batches import Batch
from formbook.competitions.tiers import with_tiers
from formbook.data.matches import SIDES
from formbook.evaluation.audits.counting import Hits, in_slots
from formbook.evaluation.audits.variations import Change
from formbook.forecasts.adjuster import policies_for
from formbook.forecasts.arguments import overridden
from formbook.forecasts.matchday import MatchdayNews
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.prediction import Prediction
from formbook.goals.model import Drifting, Forecaster
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.venues.effects import VenueEffect
from formbook.pools.fitting import Fit
from formbook.pools.policies import Policies


class ScaledModel:
    """`doubt` and `home` are factors."""

    def __init__(self, model: Forecaster, doubt: float, home: float) -> None:
        self._model, self._doubt, self._home = model, doubt, home

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        mean, covariance = self._model.rates(fixtures)
        if self._home != 1:
            neutral = self._model.rates(fixtures.with_columns(neutral=True)).mean
            mean = neutral + self._home * (mean - neutral)
        return Rates(mean, self._doubt**2 * covariance)

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        return self._doubt * self._model.errors(teams, on)

    def errors_over(self, teams: Sequence[str], days: Sequence[date]) -> Floats:
        return self._doubt * cast(Drifting, self._model).errors_over(teams, days)


class Scenario(NamedTuple):
    tally: Callable[[Batch], Hits]
    inputs: Sequence[object]  # all that a change can alter in the tally
    stack: Adjusted
    effects: Sequence[VenueEffect] = ()

    def has_data_for(self, layer: str) -> bool:
        return any(e.name == layer and e.can_act(self.stack.fixtures) for e in self.effects) or any(
            shift.name == layer and shift.reasons for shift in self.stack.shifts
        )


class Subject:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.run, self.competition = pipeline, pipeline.run, pipeline.competition
        self._once = pipeline.adjuster.once
        self._usual = policies_for(
            pipeline.spec.policies, pipeline.history, self.competition, pipeline.spec.dates
        )

    @property
    def events(self) -> list[str]:
        """What may be counted, the title first."""
        competition = self.competition
        titles = [
            name for name, slots in competition.prizes.items() if slots == (competition.champion,)
        ]
        return list(dict.fromkeys([*titles, *competition.headline, *competition.events]))

    @property
    def extra_time_share(self) -> float | None:
        return None if self.competition.season else self.competition.spec.extra_time_share

    def scores(self, part: Fit, change: Change) -> ScoreDistribution:
        slope = self.competition.spec.shootout_slope
        return overridden(self.run.scores(part.model, shootout_slope=slope), **change.scores)

    def policies(self, change: Change) -> Policies:
        def opened() -> Policies:
            policies, pipeline = deepcopy(self._usual), self.pipeline
            for choice in change.policies:
                if isinstance(choice, str):
                    policies.switch(choice)
                else:
                    policies.lay(choice, Path("audit"), lambda club, _: club)
            if not change.policies or self.policies(Change()).matchday:
                MatchdayNews(
                    pipeline.history,
                    pipeline.spec.request,
                    pipeline.fit,
                    policies,
                    self.competition,
                )
            return policies

        return self._once(opened, "policies", repr(change.policies))

    def ready(self, part: Fit, change: Change, event: str) -> Scenario:
        pipeline, view = self.pipeline, (id(part), change.doubt, change.home)
        tiered = partial(with_tiers, part.model, self.competition.spec.tiers, pipeline.adjuster.on)
        model = self._once(lambda: ScaledModel(tiered(), *view[1:]), "model", view)
        adjuster = self._once(
            lambda: replace(pipeline.adjuster, policies=self.policies(change)),
            "adjuster",
            repr(change.policies),
        )
        kind = "static" if change.model else pipeline.kind
        prediction = Prediction(
            adjuster, part, model, self.scores(part, change), kind, (), change.extra_time_share
        )
        simulation = prediction.simulation(watched=())
        tally = partial(in_slots, simulation, self.competition.events[event])
        return Scenario(tally, simulation.inputs, prediction.adjusted, adjuster.effects)

    def played(self) -> dict[int, int]:
        """The results among the rows of a stack: 0 for a home win, 1 for a draw, 2 for a loss."""
        matches = () if self.competition.season else self.pipeline.progress.matches
        return {row: m.outcome for row, m in enumerate(matches) if m.outcome is not None}

    def journeys(self) -> dict[str, float]:
        """The kilometres between each team's known matches."""
        fixtures = self.pipeline.whole.adjusted.fixtures
        legs = pl.concat(
            fixtures.select(team=f"{side}_team", km=f"{side}_travel_km") for side in SIDES
        )
        return dict(legs.drop_nulls().group_by("team").sum().iter_rows())
