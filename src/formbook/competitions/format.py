"""The TOML format of a tournament: its keys, their types and their limits."""

import datetime as dt
from collections.abc import Sequence
from math import comb
from typing import Annotated, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from formbook.competitions.tiebreaks import Weights
from formbook.data.matches import SCHEMA, conform
from formbook.data.sections import Name, Section

MAX_TEAMS = 512
MAX_GROUP = 64
MAX_GROUP_MATCHES = 5000
MAX_ROUNDS = 32
EXTRA_TIME_SHARE = 1 / 3

Small = Annotated[int, Field(ge=0, le=100)]
Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]
Clock = Annotated[str, Field(pattern=r"^\d\d:\d\d$")]
Grounds = Literal["neutral", "home", "higher", "lower"]
Roof = Literal["open", "canopy", "retractable", "closed"]


class Points(Section):
    win: Small = 3
    draw: Small = 1
    loss: Small = 0

    @property
    def weights(self) -> Weights:
        return Weights(self.win, self.draw, self.loss)


class CardPoints(Section):
    yellow: Small = 1
    red: Small = 3


class Place(Section):
    lat: Annotated[float, Field(ge=-90, le=90)] | None = None
    lon: Annotated[float, Field(ge=-180, le=180)] | None = None
    altitude_m: Annotated[int, Field(ge=-500, le=6000)] | None = None


class Venue(Place):
    city: str | None = None
    country: str | None = None
    home_of: str | None = None
    roof: Roof | None = None
    temperature_c: Annotated[float, Field(ge=-50, le=50)] | None = None

    @model_validator(mode="after")
    def _both_degrees(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("give both lat and lon, or neither.")
        return self


class Fixture(Section):
    home: Name
    away: Name
    match: Whole | None = None
    date: dt.date | None = None
    time: Clock | None = None
    venue: str | None = None


class GroupStage(Section):
    points: Points = Points()
    meetings: Annotated[int, Field(ge=1, le=4)] = 1
    grounds: Literal["neutral", "home"] | None = None
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    card_points: CardPoints = CardPoints()
    fixtures: tuple[Fixture, ...] = ()


class Best(Section):
    """The teams that go through as the best of those who finished in the same place."""

    place: Annotated[int, Field(ge=1, le=MAX_GROUP)] = 3
    count: Annotated[int, Field(ge=1, le=MAX_TEAMS)]
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    equalise: bool = True
    against: tuple[str, ...] = ()
    table: dict[str, str] = Field(default={})


class Tie(Fixture):
    match: Whole
    return_date: dt.date | None = None
    return_venue: str | None = None


class Round(Section):
    name: Name
    ties: tuple[Tie, ...] = ()  # without any, the pairs are drawn at random
    enter: tuple[Name, ...] = ()
    date: dt.date | None = None
    legs: Literal[1, 2] = 1
    grounds: Grounds | None = None
    extra_time: bool = True
    away_goals: bool = False
    placing: bool = False


class Result(Section):
    date: dt.date
    home: Name
    away: Name
    score: tuple[Small, Small] | None = None
    extra_time: bool | None = None
    shootout_winner: str | None = None
    awarded: bool = False


class Played(Section):
    results: tuple[Result, ...] = ()
    cards: dict[str, Small] = Field(default={})
    orders: tuple[tuple[Name, ...], ...] = ()


class Format(Section):
    title: Name
    pool: str | None = None
    tournament: str | None = None
    start: dt.date | None = None
    end: dt.date | None = None
    hosts: tuple[Name, ...] = ()
    teams: tuple[Name, ...] = ()
    tiers: tuple[Annotated[tuple[Name, ...], Field(min_length=1)], ...] = ()
    new_teams: tuple[Name, ...] = ()
    seeding: tuple[Name, ...] = ()
    notes: tuple[str, ...] = ()
    extra_time_share: Annotated[float, Field(gt=0, le=1)] = EXTRA_TIME_SHARE
    shootout_slope: Annotated[float, Field(ge=0, le=10)] | None = None
    groups: dict[Name, Annotated[tuple[Name, ...], Field(min_length=2, max_length=MAX_GROUP)]] = (
        Field(default={})
    )
    group_stage: GroupStage = GroupStage()
    best: Best | None = None
    rounds: Annotated[tuple[Round, ...], Field(max_length=MAX_ROUNDS)] = ()
    venues: dict[str, Venue] = Field(default={})
    fifa_points: dict[str, float] = Field(default={})
    played: Played = Played()

    @property
    def entrants(self) -> tuple[str, ...]:
        """The teams that are in no group."""
        grouped = {team for teams in self.groups.values() for team in teams}
        tiered = (team for tier in self.tiers for team in tier if team not in grouped)
        return self.teams or tuple(tiered)

    @property
    def group_match_count(self) -> int:
        return self.group_stage.meetings * sum(comb(len(g), 2) for g in self.groups.values())


def result_table(results: Sequence[Result], tournament: str, source: str) -> pl.DataFrame:
    rows = [
        {
            "date": result.date,
            "home_team": result.home,
            "away_team": result.away,
            "home_score": result.score[0] if result.score else None,
            "away_score": result.score[1] if result.score else None,
            "status": "awarded" if result.awarded else None,
            "tournament": tournament,
            "extra_time": result.extra_time,
            "shootout_winner": result.shootout_winner,
            "source": f"{source} #{position}",
            "typed": False,
        }
        for position, result in enumerate(results, 1)
    ]
    return conform(pl.DataFrame(rows, infer_schema_length=None)) if rows else SCHEMA.to_frame()


class Flaw(Exception):
    """A format that is well typed but cannot be played. The caller adds the file's name."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}")
