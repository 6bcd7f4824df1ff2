"""The TOML format of a league: its rules, how they have changed, and what each season knows."""

import datetime as dt
import re
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from formbook.competitions import calendars, tiebreaks
from formbook.competitions.format import (
    LISTED,
    MAX_GROUP,
    MAX_ROUNDS,
    Adjustment,
    Points,
    Position,
    Result,
    Round,
    Whole,
    Withdrawal,
    result_table,
)
from formbook.data.sections import Name, Section

SeasonLabel = Annotated[str, Field(pattern=r"^\d{4}(/\d\d)?$")]


class Split(Section):
    """After the round robins, each half of the table plays on among itself."""

    top: Annotated[int, Field(ge=2, le=MAX_GROUP)]
    """The number of clubs in the upper half."""
    meetings: Literal[1, 2] = 1
    """How often the clubs of each half meet again."""
    halve_points: bool = False
    """Halve the points at the split, rounding up."""
    hosts: tuple[tuple[Position, ...], ...] = ()
    """For each place in a half, the places that it hosts."""
    tiebreaks: tuple[str, ...] | None = None
    """The rules after the split, if they differ. `first_phase` is the place at the split."""


class Decider(Section):
    """A tie on points between this place and the next is played off."""

    place: Position
    """The higher of the two places."""
    legs: Literal[1, 2] = 1
    """The number of legs."""
    extra_time: bool = False
    """Play extra time before a shoot-out."""


class PlayOff(Section):
    """A play-off after the season."""

    prize: Name
    """What its winner gets, such as "promotion"."""
    rounds: Annotated[tuple[Round, ...], Field(min_length=1, max_length=MAX_ROUNDS)]
    """Its rounds, whose slots are places in the table."""


class Rules(Section):
    """The rules of a league."""

    clubs: Annotated[int, Field(ge=2, le=MAX_GROUP)] | None = None
    """The number of clubs. By default, it is worked out from the results."""
    meetings: Annotated[int, Field(ge=LISTED, le=4)] | None = None
    """How often each pair meets. With 0, only the listed matches are played. By default, it is
    worked out from the results.
    """
    points: Points = Points()
    """What a match earns."""
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored")
    """The rules that order the table, beginning with "points"."""
    head_to_head_when_complete: bool = False
    """Head-to-head rules wait until the level clubs have played all their meetings."""
    zones: Annotated[dict[Name, tuple[Whole, Whole]], Field(max_length=MAX_GROUP)] | None = None
    """The first and last place of each zone. Negative places count from the bottom, as in
    `relegation = [-3, -1]`.
    """
    split: Split | Literal[False] = False
    """A split into two halves after the round robins."""
    deciders: Annotated[tuple[Decider, ...], Field(max_length=MAX_GROUP)] = ()
    """Places that are played off if they end level on points."""
    play_off: PlayOff | Literal[False] = False
    """A play-off after the season."""
    forfeit_score: Annotated[int, Field(ge=1, le=20)] = 3
    """The goals awarded against a club that forfeits."""
    unconfirmed: tuple[str, ...] = ()
    """Caveats to print under each forecast."""

    @model_validator(mode="after")
    def _known_rules(self) -> Self:
        for rules in (self.tiebreaks, self.split.tiebreaks if self.split else None):
            if rules is not None and (problem := tiebreaks.fault(rules, tiebreaks.IN_TABLES)):
                raise ValueError(f"in tiebreaks, {problem}")
        return self


class Era(Rules):
    """The rules that were different up to and including a season."""

    until: SeasonLabel
    """That season, such as "2019/20"."""


class SeasonFacts(Section):
    """What is known of one season."""

    calendar: Name | None = None
    """A shipped calendar, with its fixtures and results."""
    teams: Annotated[tuple[Name, ...], Field(max_length=MAX_GROUP)] = ()
    """Its clubs."""
    start: dt.date | None = None
    """Its first day."""
    end: dt.date | None = None
    """Its last day."""
    withdrawn: dict[Name, Withdrawal] = Field(default_factory=dict)
    """Clubs that left, as for `--withdrawn`."""
    orders: tuple[tuple[Name, ...], ...] = ()
    """The real order of clubs that the scores leave level."""
    adjustments: tuple[Adjustment, ...] = ()
    """Points awarded or deducted."""
    results: tuple[Result, ...] = ()
    """The matches played."""


class League(Section):
    """A league. Any competition file with a `[league]` section is one."""

    title: Name
    """The name that is shown."""
    pool: str | None = None
    """Whose ratings to use. Without a pool, they are fitted to `--results` alone."""
    sport: Name | None = None
    """The sport, as for `--sport`."""
    divisions: tuple[Name, ...] = ()
    """Its labels in results files. Rows with no label count too."""
    time_zone: Name | None = None
    """The zone of its kick-off times, such as "Europe/London"."""
    regulars: tuple[Name, ...] = ()
    """Clubs that are nearly always in it, by which a shipped league is recognised in a file."""
    tier: Whole = 1
    """Its level in its country, where 1 is the top flight."""
    league: Rules
    """Today's rules."""
    eras: tuple[Era, ...] = ()
    """Earlier rules."""
    seasons: dict[SeasonLabel, SeasonFacts] = Field(default_factory=dict)
    """What is known of each season, under a label such as "2026/27"."""

    @property
    def label(self) -> str:
        return self.divisions[0] if self.divisions else self.title

    def answers_to(self, label: str) -> bool:
        names = (re.sub(r"\W", "", name.casefold()) for name in (self.title, *self.divisions))
        return re.sub(r"\W", "", label.casefold()) in names

    def rules(self, season: str) -> Rules:
        """Today's rules, changed by each era that reaches up to the season, latest first."""
        changes: dict[str, Any] = {}
        for era in sorted(self.eras, key=lambda era: era.until, reverse=True):
            if season <= era.until:
                changes |= {key: getattr(era, key) for key in era.model_fields_set - {"until"}}
        return self.league.model_copy(update=changes)

    def results(self, file: str) -> list[pl.DataFrame]:
        """What the file and its calendars say has been played, as canonical tables."""
        shipped = (facts.calendar for facts in self.seasons.values() if facts.calendar)
        return [calendars.results(name, self.label) for name in shipped] + [
            result_table(
                facts.results, self.label, f'{file}, seasons."{label}".results'
            ).with_columns(season=pl.lit(label))
            for label, facts in self.seasons.items()
            if facts.results
        ]
