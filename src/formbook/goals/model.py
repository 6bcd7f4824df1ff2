"""The protocol of a match model, and its optional capabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats
from formbook.goals.scores import Rates, ScoreDistribution


class Model(Protocol):
    """A belief about teams, given the results absorbed so far. It never changes in place.

    Tables are canonical (`formbook.data.matches`). A team that the model has not met is a
    debutant, never an error. Rates are for 90 minutes.
    """

    @property
    def name(self) -> str: ...

    @property
    def scores(self) -> ScoreDistribution: ...

    @property
    def configuration(self) -> dict[str, Any]:
        """Every setting that affects a forecast, as plain JSON values."""

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        """Learn from played matches, sorted by date and later than any absorbed before.

        Also returns each row's forecast, made from earlier dates only.
        """

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        """Forecast fixtures from their `date`, teams, `neutral` and `tournament`."""

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        """A matrix F such that F z, for standard normal z, is a joint draw of rating errors.

        Row i is team i's attack and row n + i its defence: the log rate of i against j is out
        by attack[i] - defence[j]. A model without uncertainty returns no columns.
        """

    def ratings(self, on: date) -> pl.DataFrame:
        """One row a team, best first: `team`, `rating`, `matches`, `last_played` and any more."""

    def state(self) -> dict[str, NDArray[Any]]:
        """What has been learned, as plain arrays, for snapshots and the cache."""

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        """This model's configuration with a saved state."""


class Forecaster(Protocol):
    """The part of a `Model` that a simulation reads."""

    def rates(self, fixtures: pl.DataFrame) -> Rates: ...

    def errors(self, teams: Sequence[str], on: date) -> Floats: ...


@runtime_checkable
class Drifting(Protocol):
    """An optional capability: a model that says how its errors will move as time passes."""

    def errors_over(self, teams: Sequence[str], days: Sequence[date]) -> Floats:
        """`errors` on each of some ascending days, as (days, 2n, r), all driven by the same z."""


@runtime_checkable
class Lazy(Protocol):
    """An optional capability: a model that learns faster if it need not forecast as well."""

    def learn(self, results: pl.DataFrame) -> Model:
        """The model that `absorb` would return."""


@runtime_checkable
class Informed(Protocol):
    """An optional capability: a model that reads more than results."""

    def knowing(self, pool: str | None, as_of: date | None) -> Model:
        """The model with what a pool has stored, and with nothing from `as_of` or later."""


def informed(model: Model, pool: str | None, as_of: date | None) -> Model:
    return model.knowing(pool, as_of) if isinstance(model, Informed) else model


def describe(
    name: str, parameters: "NamedTuple | None", scores: ScoreDistribution
) -> dict[str, Any]:
    """A built-in model's `configuration`, laid out as its parameter file is."""
    values = parameters._asdict() if parameters else {}
    return {"model": name, "parameters": values, "scores": asdict(scores)}
