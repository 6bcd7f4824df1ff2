"""The fixture policies of one run: applying them, and saying what they did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike

import numpy as np

from formbook.adjustments.form import Adjusted, Adjustment
from formbook.adjustments.motivation import Motivation
from formbook.api.meetings import forecast_meetings
from formbook.competitions.itinerary import fixture_table
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.timetable import Timetable
from formbook.competitions.progress import Meeting
from formbook.competitions.tournament import Tournament
from formbook.goals.model import Forecaster, Model
from formbook.goals.scores import Floats, ScoreDistribution
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.pools.policies import Choice, Policies
from formbook.pools.provenance import Provenance
from formbook.streams import Stream

Choices = Choice | Sequence[Choice] | None


def listed(choices: Choices) -> list[Choice]:
    return [choices] if isinstance(choices, str | PathLike | Mapping) else list(choices or ())


@dataclass(frozen=True)
class Adjuster:
    """The adjustments of known meetings, for `match`, `match_predictions` and the simulator."""

    history: History
    policies: Policies
    label: str | None  # the competition, as a model reads it
    on: date  # when a match with no date, or overdue, is played
    cup: Tournament | None = None
    schedule: Sequence[Meeting] = ()  # all of the cup's known meetings
    further: Sequence[Adjustment] = ()  # laid on after the policies; each reads a `fixture_table`

    @property
    def active(self) -> bool:
        return bool(self.policies.on or self.further)

    def stack(
        self, fit: Fit, meetings: Sequence[Meeting], model: Forecaster | None = None
    ) -> Adjusted:
        hosts = self.cup.spec.hosts if self.cup else ()
        fixtures = fixture_table(meetings, self.schedule, hosts, self.label, self.on)
        parent = forecast_meetings(fit, meetings, self.label, self.on, model)
        return Adjusted(fixtures, parent).then(*self.policies.standing(fit.model), *self.further)

    def knockouts(self, known: Adjusted) -> dict[str, Floats]:
        """The `shifts` of a `Simulation`, given the stack of the whole schedule."""
        cup, shifts = self.cup, dict[str, Floats]()
        if not (cup and self.active):
            return shifts
        for stage in cup.bracket.stages:
            shape = (stage.rules.legs, len(stage.pairings), 2, len(cup.teams), 2)
            shifts[stage.key] = np.zeros(shape)
        for meeting, change in zip(self.schedule, known.change, strict=True):
            if meeting.stage:
                tie = [pairing.number for pairing in meeting.stage.pairings].index(meeting.number)
                for team, own in zip((meeting.home, meeting.away), change, strict=True):
                    shifts[meeting.stage.key][meeting.leg, tie, :, cup.index[team]] = own, 0
        return shifts


def remaining(season: Season, model: Model, policies: Policies) -> Adjusted:
    """The season's remaining matches, with the adjustments that need no table."""
    fixtures = season.fixtures(season.remaining)
    return Adjusted(fixtures, model.rates(fixtures)).then(*policies.standing(model))


def motivated(
    forecast: Adjusted,
    season: Season,
    policies: Policies,
    scores: ScoreDistribution,
    asked: int | None = None,
) -> Adjusted:
    """Add the motivation that today's table gives. No seed changes a match's forecast."""
    stream = Stream("motivation")
    if (policy := policies.motivation) and (left := Timetable(season).today(stream, asked)):
        return forecast.then(Motivation(policy, left, scores, stream))
    return forecast


def recorded(made: Provenance, policies: Policies) -> Provenance:
    if not policies.on:
        return made
    return replace(made, configuration={**made.configuration, "policies": policies.settings()})


def for_match(
    adjuster: Adjuster,
    meeting: Meeting,
    season: Season | None,
    fit: Fit,
    scores: ScoreDistribution,
) -> tuple[Adjusted, int]:
    """The remaining matches and this one's row; else the match alone, with motivation put off."""
    home, away, model, policies = meeting.home, meeting.away, fit.model, adjuster.policies
    if season and meeting.host:
        fixtures = season.fixtures(season.remaining).with_row_index("row")
        for row in fixtures.filter(home_team=home, away_team=away).sort("date")["row"].head(1):
            return motivated(remaining(season, model, policies), season, policies, scores, row), row
    policies.switch("no-motivation")
    return adjuster.stack(fit, [meeting]), 0
