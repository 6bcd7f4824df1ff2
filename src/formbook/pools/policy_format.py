"""The TOML format of the fixture policies: its keys, their types and their limits."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from formbook.adjustments.matchday.caps import CAPS
from formbook.competitions.format import Place
from formbook.data.feeds.api_football import Worth
from formbook.data.sections import Name, Section
from formbook.errors import FormbookError

MAX_GRID = 100
MAX_KM = 20_000

Km = Annotated[float, Field(ge=0, le=MAX_KM)]
Days = Annotated[float, Field(ge=1, le=3650)]
LogRate = Annotated[float, Field(ge=-2, le=2)]


@dataclass(frozen=True)
class Spell:
    """A club's time away from its own ground, with both days included."""

    source: str  # where it is listed
    team: str
    first: dt.date
    last: dt.date
    km: float
    doubtful: bool = False
    exempt: bool = False
    except_on: tuple[dt.date, ...] = ()

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise FormbookError(
                f"{self.source}: the spell ends on {self.last}, before it starts. Swap the dates."
            )

    def moves(self, host: str, day: dt.date) -> bool:
        excused = self.doubtful or self.exempt or day in self.except_on
        return host == self.team and self.first <= day <= self.last and not excused


class SpellKeys(Section):
    team: Name
    first: dt.date
    last: dt.date
    km: Km
    doubtful: bool = False
    exempt: bool = False
    except_on: tuple[dt.date, ...] = ()


class RelocationKeys(Section):
    on: bool = True
    near_km: Km | None = None
    halving_km: Annotated[float, Field(gt=0, le=MAX_KM)] | None = None
    spells: tuple[SpellKeys, ...] = ()
    file: Name | None = None


class Rivalry(Section):
    clubs: tuple[Name, Name]
    shift: LogRate | None = None


class DerbyKeys(Section):
    on: bool = True
    shift: LogRate | None = None
    pairs: tuple[Rivalry, ...] = ()


class TermKeys(Section):
    gate: Annotated[int, Field(ge=0, le=999)] | None = None
    scale: Annotated[float, Field(gt=0, le=1)] | None = None
    grid: Annotated[tuple[LogRate, ...], Field(min_length=1, max_length=MAX_GRID)] = ()
    weights: tuple[Annotated[float, Field(ge=0, le=1e9)], ...] = ()

    @model_validator(mode="after")
    def _a_weight_each(self) -> Self:
        if self.weights and (len(self.weights) != len(self.grid) or not sum(self.weights)):
            raise ValueError("give one weight for each value in grid, not all of them 0.")
        return self


class MotivationKeys(Section):
    on: bool = True
    settled: TermKeys = TermKeys()
    urgency: TermKeys = TermKeys()


class EffectKeys(Section):
    on: bool = True
    points: Annotated[float, Field(ge=-500, le=500)] | None = None


class TravelKeys(EffectKeys):
    within_days: Days | None = None


class RestKeys(EffectKeys):
    full_days: Annotated[float, Field(ge=0, le=14)] | None = None


class AltitudeKeys(EffectKeys):
    free_m: Annotated[float, Field(ge=0, le=6000)] | None = None


class HeatKeys(EffectKeys):
    comfort_c: Annotated[float, Field(ge=0, le=50)] | None = None


class FormKeys(EffectKeys):
    half_life_days: Days | None = None


class SquadKeys(EffectKeys):
    file: Name | None = None


class MatchdayKeys(Section):
    on: bool = True
    caps: dict[str, Annotated[float, Field(ge=0, le=1000)]] = Field(default_factory=dict)
    points: dict[str, Annotated[float, Field(ge=-100, le=100)]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _known_keys(self) -> Self:
        for given, known in ((self.caps, tuple(CAPS)), (self.points, Worth._fields)):
            for key in sorted(given.keys() - known):
                raise ValueError(f'"{key}" is not a key here. Choose from {", ".join(known)}.')
        return self


class PolicyFile(Section):
    relocation: RelocationKeys | None = None
    derby: DerbyKeys | None = None
    motivation: MotivationKeys | None = None
    host: EffectKeys | None = None
    travel: TravelKeys | None = None
    rest: RestKeys | None = None
    altitude: AltitudeKeys | None = None
    heat: HeatKeys | None = None
    form: FormKeys | None = None
    squad: SquadKeys | None = None
    matchday: MatchdayKeys | None = None
    homes: dict[Name, Place] = Field(default_factory=dict)
