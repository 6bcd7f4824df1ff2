"""The tables of a model file that combine models, add to them, or name their inputs."""

from datetime import date
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from formbook.errors import FormbookError, did_you_mean
from formbook.goals.additions.labels import STYLE_COLUMNS

MAX_MEMBERS = 20


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EnsembleTable(Table):
    model: Literal["ensemble"]
    members: Annotated[list[str], Field(min_length=2, max_length=MAX_MEMBERS)]
    weights: Any = "uniform"


class OffsetTable(Table):
    enabled: bool = True
    file: str
    column: str | None = None  # by default, the table's own name
    known_from: date | None = None
    alpha: Annotated[float, Field(ge=-1, le=1)] = 0.05
    acts_on: Literal["both", "attack", "defence"] = "both"


class StylesTable(Table):
    enabled: bool = True
    labels: str | None = None
    known_from: date | None = None
    statistics: str | None = None
    columns: Annotated[list[str], Field(min_length=1)] = list(STYLE_COLUMNS)
    clusters: Annotated[int, Field(ge=2, le=30)] = 8
    training_since: date = date(2015, 1, 1)
    sigma: Annotated[float, Field(ge=1e-6, le=1)] = 0.05
    min_matches: Annotated[int, Field(ge=1, lt=2**31)] = 10
    refit_days: Annotated[int, Field(ge=1, le=3653)] = 91


class InputsTable(Table):
    rankings: list[str] | str = []
    squad_values: list[str] | str = []
    cities: str | None = None


Kind = TypeVar("Kind", bound=Table)


def checked(kind: type[Kind], table: Any, where: str) -> Kind:
    if not isinstance(table, dict):
        raise FormbookError(f"{where} must be a table of keys under that heading.")
    for key in sorted(table.keys() - kind.model_fields.keys()):
        hint = did_you_mean(key, kind.model_fields) or f" It takes {', '.join(kind.model_fields)}."
        raise FormbookError(f'{where} has an unknown key "{key}".{hint}')
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        key = fault["loc"][0]
        if fault["type"] == "missing":
            raise FormbookError(f"{where} lacks {key}.") from None
        raise FormbookError(f"{where}: {key} is {table[key]!r:.60}. {fault['msg']}.") from None
