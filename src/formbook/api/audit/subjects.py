"""A competition that is loaded and fitted once, and then made ready to play under any change."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.adjustments.venues.effects import VenueEffect
from formbook.api.arguments import overridden
from formbook.api.fixtures import adjusting
from formbook.api.fixtures.matchday import Desk
from formbook.api.fixtures.meetings import resumes
from formbook.api.seasons.simulating import final_strengths
from formbook.api.simulations.runs import Run
from formbook.api.simulations.workings import Workings
from formbook.api.tournaments.simulating import group_rates, strengths_of
from formbook.competitions.batches import Batch
from formbook.competitions.facts import of
from formbook.competitions.leagues.scoring import Drawn
from formbook.competitions.leagues.simulation import SeasonSimulation
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.progress import Progress
from formbook.competitions.simulation import Simulation
from formbook.competitions.tally import Scorer
from formbook.competitions.tiers import with_tiers
from formbook.data.matches import SIDES
from formbook.evaluation.audits.counting import Hits, in_places, in_seats
from formbook.evaluation.audits.scaling import Scaled
from formbook.evaluation.audits.variations import Change
from formbook.goals.scores import ScoreDistribution
from formbook.pools.fitting import Fit
from formbook.pools.history import Request
from formbook.pools.policies import FOR_LEAGUES, FOR_TOURNAMENTS, Choice, Policies, choose


class Ready(NamedTuple):
    tally: Callable[[Batch], Hits]
    inputs: Sequence[object]  # all that a change can alter in the tally
    stack: Adjusted
    effects: Sequence[VenueEffect] = ()

    def has_data_for(self, layer: str) -> bool:
        return any(e.name == layer and e.can_act(self.stack.fixtures) for e in self.effects) or any(
            shift.name == layer and shift.reasons for shift in self.stack.shifts
        )


@dataclass
class Subject:
    workings: Workings[Any, Any]
    request: Request
    choices: Sequence[Choice]
    run: Run
    _kept: dict[object, Any] = field(default_factory=dict)

    @property
    def scope(self) -> tuple[str, ...]:
        return FOR_LEAGUES

    @property
    def extra_time_share(self) -> float | None:
        return None

    @property
    def teams(self) -> Sequence[str]:
        raise NotImplementedError

    @property
    def events(self) -> Mapping[str, Any]:
        """What may be counted, the title first."""
        raise NotImplementedError

    def ready(self, part: Fit, change: Change, event: str) -> Ready:
        raise NotImplementedError

    def played(self) -> dict[int, int]:
        """The results among the rows of a stack: 0 for a home win, 1 for a draw, 2 for a loss."""
        return {}

    def journeys(self) -> dict[str, float]:
        """The kilometres between each team's known matches."""
        return {}

    def scores(self, part: Fit, change: Change) -> ScoreDistribution:
        return overridden(self.run.scores(part.model), **change.scores)

    def policies(self, change: Change) -> Policies:
        def opened() -> Policies:
            policies = deepcopy(self._usual)
            for choice in change.policies:
                if isinstance(choice, str):
                    policies.switch(choice)
                else:
                    policies.lay(choice, Path("audit"), lambda club, _: club)
            if not change.policies or self.policies(Change()).matchday:
                work = self.workings
                cup = work.state.tournament if isinstance(work.state, Progress) else None
                Desk(work.history, self.request, work.fitted, policies, cup)
            return policies

        return self._once(("policies", repr(change.policies)), opened)

    @cached_property
    def _usual(self) -> Policies:
        history = self.workings.history
        return choose(self.choices, history.pool, history.names, self.request.dates, self.scope)

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]


class Cup(Subject):
    @property
    def scope(self) -> tuple[str, ...]:
        return FOR_TOURNAMENTS

    @property
    def extra_time_share(self) -> float | None:
        return self.workings.state.tournament.spec.extra_time_share

    @property
    def teams(self) -> Sequence[str]:
        return self.workings.state.tournament.teams

    @cached_property
    def events(self) -> Mapping[str, Any]:
        seats = Scorer(self.workings.state.tournament).seats
        return dict(sorted(seats.items(), key=lambda item: item[0] != "champion"))

    def scores(self, part: Fit, change: Change) -> ScoreDistribution:
        slope = self.workings.state.tournament.spec.shootout_slope
        return overridden(self.run.scores(part.model, shootout_slope=slope), **change.scores)

    def ready(self, part: Fit, change: Change, event: str) -> Ready:
        progress, fitted = self.workings.state, self.workings.fitted
        cup, facts, scores = progress.tournament, progress.facts, self.scores(part, change)
        on = resumes(cup, fitted)
        view = id(part), change.doubt, change.home
        model = self._once(
            view, lambda: Scaled(with_tiers(part.model, cup.spec.tiers, on), *view[1:])
        )

        def adjusted() -> tuple[Adjusted, dict[str, Any], list[VenueEffect]]:
            history, policies = self.workings.history, self.policies(change)
            adjuster = adjusting.Adjuster(
                history, policies, cup.label, on, cup, self._meetings, self._kept
            )
            stack = adjuster.stack(part, self._meetings, model)
            return stack, adjuster.knockouts(stack), adjuster.effects

        stack, shifts, effects = self._once(("stack", view, repr(change.policies)), adjusted)
        strengths = self._once(("strengths", view), lambda: strengths_of(cup, model, scores, on))
        rates = group_rates(cup, stack)
        if share := change.extra_time_share:
            cup = copy(cup)
            cup.spec = cup.spec.model_copy(update={"extra_time_share": share})
        simulation = Simulation(cup, facts, replace(strengths, scores=scores), rates, None, shifts)
        coming = np.delete(rates, list(facts.group_results), axis=0)
        felt = [each for item in shifts.items() if item[1].any() for each in item]
        inputs = scores, cup.spec.extra_time_share, coming, strengths.log_rates, strengths.errors
        tally = partial(in_seats, simulation, self.events[event])
        return Ready(tally, [*inputs, *felt], stack, effects)

    def played(self) -> dict[int, int]:
        return {
            row: 1
            - int(np.sign(of(meeting.result, meeting.home) - of(meeting.result, meeting.away)))
            for row, meeting in enumerate(self._meetings)
            if meeting.result
        }

    def journeys(self) -> dict[str, float]:
        if (matches := self.workings.forecast.matches).is_empty():
            return {}
        legs = pl.concat(matches.select(team=side, km=f"{side}_travel_km") for side in SIDES)
        return dict(legs.drop_nulls().group_by("team").sum().iter_rows())

    @cached_property
    def _meetings(self) -> Any:
        return self.workings.state.meetings()


class League(Subject):
    @property
    def teams(self) -> Sequence[str]:
        return self.workings.state.teams

    @cached_property
    def events(self) -> Mapping[str, Any]:
        zones = self.workings.state.zones
        first = next((name for name, places in zones.items() if tuple(places) == (1, 1)), "title")
        return {first: (1, 1), **zones}

    def ready(self, part: Fit, change: Change, event: str) -> Ready:
        season, policies = self.workings.state, self.policies(change)
        scores = self.scores(part, change)
        view = id(part), change.doubt, change.home
        model = self._once(view, lambda: Scaled(part.model, *view[1:]))
        standing = adjusting.remaining(season, model, policies)
        stack = adjusting.motivated(standing, season, policies, scores)
        drift = self.workings.forecast.simulation == "drift" and not change.model
        drawn = Drawn(season, model, stack.rates, scores, drift)
        strengths = final_strengths(season, model, scores)
        table = self._once("table", lambda: SeasonTable(season, self.run.seed))
        simulation = SeasonSimulation(season, table, drawn, strengths, ())
        tally = partial(in_places, simulation, self.events[event])
        return Ready(tally, [*drawn.inputs, strengths.log_rates], stack)
