"""The tables of a model file that combine models, add to them, or name their inputs."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from formbook.data.sections import Section
from formbook.methods.additions.labels import STYLE_COLUMNS

MAX_MEMBERS = 20


class EnsembleTable(Section):
    model: Literal["ensemble"]
    members: Annotated[list[str], Field(min_length=2, max_length=MAX_MEMBERS)]
    weights: Any = "uniform"


class OffsetTable(Section):
    enabled: bool = True
    file: str
    column: str | None = None  # by default, the table's own name
    known_from: date | None = None
    alpha: Annotated[float, Field(ge=-1, le=1)] = 0.05
    acts_on: Literal["both", "attack", "defence"] = "both"


class StylesTable(Section):
    enabled: bool = True
    labels: str | None = None
    known_from: date | None = None
    statistics: str | None = None
    columns: list[str] = Field(default=list(STYLE_COLUMNS), min_length=1)
    clusters: Annotated[int, Field(ge=2, le=30)] = 8
    training_since: date = date(2015, 1, 1)
    sigma: Annotated[float, Field(ge=1e-6, le=1)] = 0.05
    min_matches: Annotated[int, Field(ge=1, lt=2**31)] = 10
    refit_days: Annotated[int, Field(ge=1, le=3653)] = 91


class InputsTable(Section):
    rankings: list[str] | str = Field(default=[])
    squad_values: list[str] | str = Field(default=[])
    cities: str | None = None
