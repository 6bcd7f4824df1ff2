"""What backtests of matches and of races share: each is forecast from earlier days only."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.results import Result
from formbook.work.parallel import Job

if TYPE_CHECKING:
    from formbook.races.model import RaceModel

Model = TypeVar("Model")
Walked = TypeVar("Walked")


class PastForecasts(Result):
    """The forecasts that some models would have made of the same results."""

    chances: Mapping[str, Floats]  # by model, as (row, outcome)
    configurations: Mapping[str, dict[str, Any]]

    def summary(self) -> pl.DataFrame:
        """One row a model, with its mean scores."""
        raise NotImplementedError

    def comparisons(self) -> pl.DataFrame:
        """Each later model less the first, with a 95% interval from `low` to `high`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([*self._preface(), str(self.summary())])

    def _stacked(self, rows: pl.DataFrame, outcomes: Sequence[str]) -> pl.DataFrame:
        return pl.concat(
            rows.hstack(pl.DataFrame(chances, outcomes, orient="row")).with_columns(
                model=pl.lit(name)
            )
            for name, chances in self.chances.items()
        )

    def _report(
        self, days: pl.Series, facts: dict[str, Any], **tables: pl.DataFrame
    ) -> dict[str, Any]:
        tables = {"summary": self.summary(), "comparisons": self.comparisons(), **tables}
        return {
            "from": days[0].isoformat(),
            "to": days[-1].isoformat(),
            **facts,
            **{name: rows.cast({pl.Date: pl.String}).to_dicts() for name, rows in tables.items()},
            "models": dict(self.configurations),
        }


def within_dates(days: pl.Series, start: date, end: date | None, what: str) -> pl.Series:
    """Which of some ascending days lie from `start` to `end`. Some must."""
    if not (tested := days.is_between(start, end or date.max)).any():
        mend = f"Choose dates between {days[0]} and {days[-1]}." if len(days) else "Give some."
        raise FormbookError(
            f"There are no {what} from {start}{f' to {end}' if end else ' on'}. {mend}"
        )
    return tested


def walk_each(
    models: Mapping[str, Model], walk: Callable[[Model], Walked], seconds: Callable[[Model], float]
) -> Job[dict[str, Walked]]:
    """One task a model. `seconds` is a guess, to tell whether processes are worth starting."""
    if not models:
        raise FormbookError("There is no model to test. Name at least one.")
    return Job(
        [partial(walk, model) for model in models.values()],
        [seconds(model) for model in models.values()],
        lambda walked: dict(zip(models, walked, strict=True)),
    )


def before_each(
    model: "RaceModel", history: pl.DataFrame, races: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """Each race in turn, once the model has absorbed the history's earlier days and no more."""
    absorbed = 0
    for race in races.partition_by("race_id"):
        if (earlier := history["date"].search_sorted(race["date"][0], "left")) > absorbed:
            model.absorb(history[absorbed:earlier])
            absorbed = earlier
        yield race
