"""The base class of match models that are fitted afresh at a stated interval."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats
from formbook.data.matches import SCHEMA, as_fixtures, conform
from formbook.errors import FormbookError
from formbook.goals.bounds import Within
from formbook.goals.fixtures import NameIndex, appearances, canonical_order, encode, rating_table
from formbook.goals.model import describe
from formbook.goals.own import malformed
from formbook.goals.scores import Rates, ScoreDistribution

__all__ = ["Rates", "RefitDays", "Refitted", "as_bytes", "from_bytes", "periods"]

RefitDays = Annotated[float, Within(1, 3653)]
Fit = TypeVar("Fit")

_A_TUESDAY = date(1970, 1, 6)  # so that a weekly refit follows a whole round
_PANEL = 32


def periods(days: pl.Series, interval: float) -> Iterator[tuple[date, slice]]:
    """The refits that serve some ascending days: the date of each, and its stretch of the days."""
    step = round(interval)
    number = (days - _A_TUESDAY).dt.total_days().to_numpy() // step
    refits, starts = np.unique(number, return_index=True)
    for refit, (start, stop) in zip(refits, pairwise([*starts, len(days)]), strict=True):
        yield _A_TUESDAY + timedelta(int(refit) * step), slice(int(start), int(stop))


def as_bytes(table: pl.DataFrame) -> NDArray[np.uint8]:
    """A table as one plain array, for a model's `state`."""
    buffer = io.BytesIO()
    table.write_ipc(buffer, compression="lz4")
    return np.frombuffer(buffer.getvalue(), np.uint8)


def from_bytes(array: NDArray[np.uint8]) -> pl.DataFrame:
    return pl.read_ipc(io.BytesIO(array.tobytes()))


@dataclass(frozen=True, eq=False)
class Refitted(ABC, Generic[Fit]):
    """A `Model` made of two methods, `fit` and `forecast`.

    A walk over results forecasts each match from the last scheduled refit before it. A forecast
    of coming fixtures uses a fit to every result. No fit is made until a forecast needs it.
    """

    name: ClassVar[str] = "refitted"

    parameters: Any = None
    scores: ScoreDistribution = field(default_factory=ScoreDistribution)
    results: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SCHEMA), repr=False)
    scheduled: tuple[int, Fit] | None = field(default=None, repr=False)  # with its results' count

    @abstractmethod
    def fit(self, results: pl.DataFrame) -> Fit:
        """Whatever `forecast` needs, from played matches in date order. There may be none."""

    @abstractmethod
    def forecast(self, fit: Fit, fixtures: pl.DataFrame) -> Rates:
        """Log rates of fixtures that are later than the fit's results."""

    @property
    def refit_days(self) -> float:
        return getattr(self.parameters, "refit_days", 30)

    @property
    def configuration(self) -> dict[str, Any]:
        return describe(self.name, self.parameters, self.scores)

    @cached_property
    def fitted(self) -> Fit:
        """The fit to every result so far."""
        return self.fit(self.results)

    def learn(self, results: pl.DataFrame) -> Self:
        later = conform(results[canonical_order(results)])
        return replace(self, results=pl.concat([self.results, later], rechunk=True))

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        model, scheduled = self.learn(results), self.scheduled
        order, forecasts = canonical_order(results), np.empty((results.height, 5))
        for refit, rows in periods(results["date"], self.refit_days):
            known = int(model.results["date"].search_sorted(refit, side="left"))
            if scheduled is None or scheduled[0] != known:
                scheduled = known, model.fit(model.results.head(known))
            held = slice(self.results.height + rows.start, self.results.height + rows.stop)
            forecasts[order[rows]] = model.recall(scheduled[1], held).flat()
        return replace(model, scheduled=scheduled), Rates.from_flat(forecasts)

    def recall(self, fit: Fit, rows: slice) -> Rates:
        """Forecast some of the model's own results, by a fit to earlier ones."""
        return self._checked(fit, self.results[rows])

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        return self._checked(self.fitted, fixtures)

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        return np.zeros((2 * len(teams), 0))

    def ratings(self, on: date) -> pl.DataFrame:
        """Log rates on neutral ground against a panel, with 0 for the mean active team."""
        matches, index = encode(self.results, NameIndex())
        record = appearances(matches, np.zeros((0, 2)), len(index.teams))
        if not index.teams:
            return rating_table(index.teams, record, rating=np.zeros(0))
        active = np.flatnonzero(record[:, 1] > record[:, 1].max() - 4 * 365)
        panel, names = active[:: -(-len(active) // _PANEL)], pl.Series(index.teams)
        sides = {
            "home_team": names.gather(np.repeat(np.arange(len(names)), len(panel))),
            "away_team": names.gather(np.tile(panel, len(names))),
        }
        fixtures = conform(pl.DataFrame(sides).with_columns(date=on, neutral=True))
        mean = self.rates(fixtures).mean.reshape(len(names), len(panel), 2).mean(axis=1)
        attack, defence = ((mean - mean[active].mean(axis=0)) * [1, -1]).T
        rating = (attack + defence) / 2
        return rating_table(index.teams, record, rating=rating, attack=attack, defence=defence)

    def state(self) -> dict[str, NDArray[Any]]:
        return {"results": as_bytes(self.results)}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        return replace(self, results=from_bytes(state["results"]), scheduled=None)

    def _checked(self, fit: Fit, matches: pl.DataFrame) -> Rates:
        rates = self.forecast(fit, as_fixtures(matches))
        if fault := malformed(rates, matches.height, f"The forecast of {self.name}"):
            raise FormbookError(fault)
        return rates
