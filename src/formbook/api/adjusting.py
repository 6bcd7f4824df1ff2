"""The fixture policies of one run: applying them, and saying what they did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from os import PathLike

import numpy as np
import polars as pl

from formbook.adjustments.leagues.motivation import Motivation
from formbook.adjustments.points import conversion
from formbook.adjustments.shifts import Adjusted, Adjustment
from formbook.adjustments.venues.circumstances import Circumstances
from formbook.adjustments.venues.effects import MEASURES, VenueEffect
from formbook.api.meetings import forecast_meetings
from formbook.arrays import Floats
from formbook.competitions.bracket import Stage
from formbook.competitions.itinerary import fixture_table, possible_sides
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.timetable import Timetable
from formbook.competitions.progress import Meeting
from formbook.competitions.tournament import Tournament
from formbook.data import cache
from formbook.data.matches import teams_of
from formbook.goals.model import Forecaster, Model
from formbook.goals.scores import ScoreDistribution
from formbook.pools import surroundings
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

    @cached_property
    def effects(self) -> list[VenueEffect]:
        return [
            VenueEffect(name, constants, conversion(surroundings.kind(self.history)))
            for name, constants in self.policies.effects.items()
            if name in self.policies.on
        ]

    @cached_property
    def squad_values(self) -> dict[str, float]:
        if "squad" not in self.policies.on:
            return {}
        return surroundings.squad_values(self.history, self.policies.squad_files, self.on)

    @cached_property
    def _yardstick(self) -> Fit:
        return surroundings.yardstick(self.history)

    @cached_property
    def _circumstances(self) -> Circumstances:
        history, policies, values = self.history, self.policies, self.squad_values
        half_life = policies.effects["form"]["half_life_days"]
        since = min(self.on, self.cup.start) if self.cup else self.on
        return Circumstances(
            surroundings.homes(history, policies.homes),
            surroundings.recent_form(history, self._yardstick, half_life, since)
            if "form" in policies.on
            else None,
            surroundings.squad_surplus(self._yardstick, values, self.on) if values else {},
        )

    @cached_property
    def _possible(self) -> pl.DataFrame:
        assert self.cup
        return self._circumstances.describe(possible_sides(self.cup, self.schedule, self.on))

    def stack(
        self, fit: Fit, meetings: Sequence[Meeting], model: Forecaster | None = None
    ) -> Adjusted:
        hosts = self.cup.spec.hosts if self.cup else ()
        fixtures = fixture_table(meetings, self.schedule, hosts, self.label, self.on)
        parent = forecast_meetings(fit, meetings, self.label, self.on, model)
        if self.effects or (self.policies.matchday and self.policies.matchday.reads_weather):
            fixtures = self._circumstances.describe(fixtures)
        standing = self.policies.standing(fit.model)
        stack = Adjusted(fixtures, parent).then(*standing, *self.effects, *self.further)
        return self.policies.with_news(stack, [meeting.day for meeting in meetings])

    def knockouts(self, known: Adjusted) -> dict[str, Floats]:
        """The `shifts` of a `Simulation`, given the stack of the whole schedule.

        A real pairing gets all that its stack has. Any other gets the venue effects of its path,
        and each side's news on its day.
        """
        cup, shifts = self.cup, dict[str, Floats]()
        news = self.policies.matchday
        if not (cup and cup.bracket.stages and (self.active or news)):
            return shifts
        shapes = [(s.rules.legs, len(s.pairings), len(cup.teams), 2) for s in cup.bracket.stages]
        ends = np.cumsum(np.prod(shapes, axis=1)) // 2
        gains = np.zeros((ends[-1], 2))
        for effect in self.effects:
            gains += effect.conversion.per_point * effect.points(self._possible)
        for stage, shape, part in zip(
            cup.bracket.stages, shapes, np.split(gains, ends[:-1]), strict=True
        ):
            shifts[stage.key] = np.multiply.outer(part.reshape(shape).swapaxes(2, 3), [1, -1])
            if news:
                shifts[stage.key] += news.in_ties(cup.teams, _days(stage, self.on))[:, :, None]
        for meeting, change in zip(self.schedule, known.change, strict=True):
            if meeting.stage:
                tie = [pairing.number for pairing in meeting.stage.pairings].index(meeting.number)
                for team, own in zip((meeting.home, meeting.away), change, strict=True):
                    shifts[meeting.stage.key][meeting.leg, tie, :, cup.index[team]] = own, 0
        return shifts

    def notes(self, known: Adjusted, knockouts: bool = False) -> list[str]:
        """What the policies that are on lack, for these fixtures and perhaps the `knockouts`."""
        notes, on = self.policies.idle(), self.policies.on
        for effect in self.effects:
            tables = [known.fixtures, *([self._possible] if knockouts else [])]
            if not any(effect.can_act(table) for table in tables):
                needs = MEASURES[effect.name].needs
                notes.append(f"The {effect.name} effect is on, but idle. It needs {needs}.")
        if on & {"altitude", "heat"}:
            teams = self.cup.teams if knockouts and self.cup else teams_of(known.fixtures)
            notes += self._circumstances.gaps(teams, "altitude" in on)
        if "form" in on and not surroundings.is_whole(self.history):
            notes.append(
                "Form counts only the results at hand, not those inside the shipped ratings. "
                f"`formbook update {self.history.pool}` fetches the rest."
            )
        return notes

    def recorded(self, made: Provenance) -> Provenance:
        made = recorded(made, self.policies)
        if self.squad_values:
            made.configuration["policies"]["squad"]["data_hash"] = cache.digest(self.squad_values)
        return made


def _days(stage: Stage, on: date) -> list[list[date]]:
    """By leg and tie."""
    legs = zip(*(pairing.legs for pairing in stage.pairings), strict=True)
    return [[max(setting.date or on, on) for setting in leg] for leg in legs]


def remaining(season: Season, model: Model, policies: Policies) -> Adjusted:
    """The season's remaining matches, with the adjustments that need no table."""
    fixtures = season.fixtures(season.remaining)
    stack = Adjusted(fixtures, model.rates(fixtures)).then(*policies.standing(model))
    return policies.with_news(stack, [season.matches[k].date for k in season.remaining])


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
