"""The TOML format of a tournament: its keys, their types and their limits."""

import datetime as dt
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from formbook.errors import FormbookError, did_you_mean

MAX_TEAMS = 512
MAX_GROUP = 64
MAX_GROUP_MATCHES = 5000
MAX_BYTES = 2_000_000
EXTRA_TIME_SHARE = 1 / 3

Name = Annotated[str, Field(min_length=1)]
Small = Annotated[int, Field(ge=0, le=100)]
Clock = Annotated[str, Field(pattern=r"^\d\d:\d\d$")]
Grounds = Literal["neutral", "home"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                keys = f" The keys here are {', '.join(cls.model_fields)}."
                raise ValueError(
                    f'unknown key "{key}".{did_you_mean(key, cls.model_fields) or keys}'
                )
        return given


class Points(Section):
    win: Small = 3
    draw: Small = 1
    loss: Small = 0


class CardPoints(Section):
    yellow: Small = 1
    red: Small = 3


class Venue(Section):
    city: str | None = None
    country: str | None = None
    home_of: str | None = None
    altitude_m: int | None = None


class Fixture(Section):
    home: Name
    away: Name
    match: int | None = None
    date: dt.date | None = None
    time: Clock | None = None
    venue: str | None = None


class GroupStage(Section):
    points: Points = Points()
    meetings: Annotated[int, Field(ge=1, le=4)] = 1
    grounds: Grounds | None = None
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    card_points: CardPoints = CardPoints()
    fixtures: tuple[Fixture, ...] = ()


class Best(Section):
    """The teams that go through as the best of those who finished in the same place."""

    place: Annotated[int, Field(ge=1)] = 3
    count: Annotated[int, Field(ge=1)]
    tiebreaks: tuple[str, ...] = ("points", "goal_difference", "goals_scored", "lots")
    equalise: bool = True
    against: tuple[str, ...] = ()
    table: dict[str, str] = {}


class Tie(Fixture):
    match: int
    return_date: dt.date | None = None
    return_venue: str | None = None


class Round(Section):
    name: Name
    ties: Annotated[tuple[Tie, ...], Field(min_length=1)]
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
    cards: dict[str, Small] = {}
    orders: tuple[tuple[Name, ...], ...] = ()


class Format(Section):
    title: Name
    pool: str | None = None
    tournament: str | None = None
    start: dt.date | None = None
    end: dt.date | None = None
    hosts: tuple[Name, ...] = ()
    teams: tuple[Name, ...] = ()
    new_teams: tuple[Name, ...] = ()
    seeding: tuple[Name, ...] = ()
    notes: tuple[str, ...] = ()
    extra_time_share: Annotated[float, Field(gt=0, le=1)] = EXTRA_TIME_SHARE
    shootout_slope: Annotated[float, Field(ge=0, le=10)] | None = None
    groups: dict[Name, Annotated[tuple[Name, ...], Field(min_length=2, max_length=MAX_GROUP)]] = {}
    group_stage: GroupStage = GroupStage()
    best: Best | None = None
    rounds: tuple[Round, ...] = ()
    venues: dict[str, Venue] = {}
    fifa_points: dict[str, Annotated[float, Field(allow_inf_nan=False)]] = {}
    played: Played = Played()

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise FormbookError(f"{path.name} is over {MAX_BYTES:,} bytes: not a competition.")
        try:
            return cls.parse(path.read_text(encoding="utf-8-sig"), path.name)
        except UnicodeDecodeError:
            raise FormbookError(f"{path.name} is not UTF-8, as TOML must be. Save it so.") from None

    @classmethod
    def parse(cls, text: str, name: str) -> Self:
        try:
            return cls.model_validate(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise FormbookError(
                f"{name} is not valid TOML: {error}. Check the quotes, commas and brackets."
            ) from None
        except ValidationError as error:
            raise FormbookError(f"{name}{_explain(error.errors()[0])}") from None


class Flaw(Exception):
    """A format that is well typed but cannot be played. The caller adds the file's name."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}")


def _explain(fault: Any) -> str:
    place = "".join(f" #{p + 1}" if isinstance(p, int) else f".{p}" for p in fault["loc"])
    if fault["type"] == "missing":
        problem = "this key is missing. Add it."
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        wanted = fault["msg"].replace("Input", "it").replace("valid tuple", "list in [brackets]")
        problem = f"found {fault['input']!r:.60}, but {wanted[0].lower()}{wanted[1:]}."
    return f"{', ' + place[1:] if place else ''}: {problem}"
