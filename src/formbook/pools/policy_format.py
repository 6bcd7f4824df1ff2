"""The TOML format of the fixture policies: its keys, their types and their limits."""

import datetime as dt
from typing import Annotated, Self

from pydantic import Field, model_validator

from formbook.adjustments.spells import MAX_KM
from formbook.competitions.format import Name, Section

Km = Annotated[float, Field(ge=0, le=MAX_KM)]
LogRate = Annotated[float, Field(ge=-2, le=2)]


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
    grid: Annotated[tuple[LogRate, ...], Field(min_length=1)] = ()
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


class PolicyFile(Section):
    relocation: RelocationKeys | None = None
    derby: DerbyKeys | None = None
    motivation: MotivationKeys | None = None
