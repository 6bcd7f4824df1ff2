"""Backtests of several pools at once. Pools never mix: each is read, rated and scored alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import polars as pl

from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.results import Result
from formbook.work.parallel import Job, together

Results: TypeAlias = Source | Sequence[Source]


@dataclass(frozen=True, eq=False, repr=False)
class PoolBacktests(Result):
    """The backtests of several pools, by name.

    Attributes:
        pools: Each a Backtest or a RaceBacktest.

    Example:
        >>> both = fb.backtest({"old": "2324/E0.csv", "new": "E0.csv"}, "2024-01-01", models="elo")
        >>> both.summary()["pool"].to_list()
        ['old', 'new']
    """

    pools: Mapping[str, Any]

    @property
    def notes(self) -> list[str]:
        each = self.pools.items()
        return [f"{name}: {note}" for name, one in each for note in getattr(one, "notes", ())]

    def summary(self) -> pl.DataFrame:
        """One row a pool and model."""
        return self._stacked(lambda one: one.summary())

    def comparisons(self) -> pl.DataFrame:
        """In each pool, every later model less the first."""
        return self._stacked(lambda one: one.comparisons())

    def to_frame(self) -> pl.DataFrame:
        """Every pool's forecasts."""
        return self._stacked(lambda one: one.to_frame())

    def to_dict(self) -> dict[str, Any]:
        return {"pools": {name: one.to_dict() for name, one in self.pools.items()}}

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {one!r}" for name, one in self.pools.items())

    def _stacked(self, table: Callable[[Any], pl.DataFrame]) -> pl.DataFrame:
        tables = (table(one).with_columns(pool=pl.lit(name)) for name, one in self.pools.items())
        return pl.concat(tables, how="diagonal_relaxed")


def by_pool(
    results: Mapping[str, Results], plan: Callable[[Results], Job[Any]]
) -> Job[PoolBacktests]:
    if not results:
        raise FormbookError("There is no pool to test. Name at least one.")

    def job(name: str) -> Job[Any]:
        with _named(name):
            planned = plan(results[name])
        return replace(planned, finish=_named(name)(planned.finish))

    jobs = together([job(name) for name in results])
    return jobs.then(lambda tested: PoolBacktests(dict(zip(results, tested, strict=True))))


@contextmanager
def _named(pool: str) -> Iterator[None]:
    try:
        yield
    except FormbookError as error:
        raise FormbookError(f"Pool {pool}: {error}") from None
