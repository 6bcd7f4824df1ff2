"""Walk-forward evaluation: every match is forecast from earlier dates only, then scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from formbook.data.matches import HAS_RESULT, PLAYED
from formbook.errors import FormbookError
from formbook.evaluation.metrics import METRICS, outcomes_of, paired_difference
from formbook.goals.model import Model
from formbook.goals.scores import Floats, Rates

_COMPARISON = {
    **dict.fromkeys(("model", "baseline", "metric"), pl.String),
    **dict.fromkeys(("difference", "low", "high"), pl.Float64),
}


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """The forecasts that some models would have made of the same matches."""

    matches: pl.DataFrame
    chances: Mapping[str, Floats]  # by model: home win, draw and away win, as (n, 3)
    configurations: Mapping[str, dict[str, Any]]

    def scores(self, model: str, metric: str = "rps") -> Floats:
        """One model's score for each match."""
        return METRICS[metric](self.chances[model], outcomes_of(self.matches))

    def summary(self) -> pl.DataFrame:
        """One row a model: `matches`, and the mean `rps`, `log_loss`, `brier` and `modal_hits`."""
        return pl.DataFrame(
            {"model": model, "matches": self.matches.height}
            | {metric: self.scores(model, metric).mean() for metric in METRICS}
            for model in self.chances
        )

    def comparisons(self) -> pl.DataFrame:
        """Each later model minus the first, by metric, with a 95% interval from `low` to `high`."""
        first, *others = self.chances
        rows = []
        for model, metric in product(others, METRICS):
            difference = paired_difference(self.scores(model, metric), self.scores(first, metric))
            rows.append((model, first, metric, *difference))
        return pl.DataFrame(rows, schema=_COMPARISON, orient="row")

    def to_frame(self) -> pl.DataFrame:
        """One row for each model and match, with the teams as the input spelled them."""
        sides = (
            pl.coalesce(f"^{side}_spelled$", f"{side}_team").alias(f"{side}_team")
            for side in ("home", "away")
        )
        fixtures = self.matches.select("date", *sides)
        return pl.concat(
            fixtures.with_columns(
                p_home=p[:, 0], p_draw=p[:, 1], p_away=p[:, 2], model=pl.lit(name)
            )
            for name, p in self.chances.items()
        )

    def to_dict(self) -> dict[str, Any]:
        """The summary, the comparisons and each model's settings, as plain JSON values."""
        return {
            "from": self.matches["date"][0].isoformat(),
            "to": self.matches["date"][-1].isoformat(),
            "matches": self.matches.height,
            "awarded": self.matches.filter(~PLAYED).height,
            "summary": self.summary().to_dicts(),
            "comparisons": self.comparisons().to_dicts(),
            "models": dict(self.configurations),
        }

    def __repr__(self) -> str:
        dates = self.matches["date"]
        scores = ", ".join(f"{model} {self.scores(model).mean():.4f}" for model in self.chances)
        return f"<Backtest of {len(dates):,} matches, {dates[0]} to {dates[-1]}; RPS: {scores}>"


def walk_forward(
    matches: pl.DataFrame,
    models: Sequence[Model] | Mapping[str, Model],
    start: date,
    end: date | None = None,
) -> Backtest:
    """Forecast every result from `start` to `end`, both included, with models that know nothing.

    An awarded result is forecast and scored, so that the figures can be checked against the
    written rows, but no model learns from it.
    """
    labelled = _label(models)
    results = matches.filter(HAS_RESULT).drop_nulls("date").sort("date", maintain_order=True)
    if results.is_empty():
        raise FormbookError("There are no dated results to test on. Give a file with scores.")
    seen = results.filter(pl.col("date") <= (end or date.max))
    window = seen.filter(pl.col("date") >= start)
    if window.is_empty():
        raise FormbookError(
            f"There are no results from {start}{f' to {end}' if end else ' on'}. "
            f"Choose dates between {results['date'][0]} and {results['date'][-1]}."
        )
    return Backtest(
        window,
        {name: m.scores.outcomes(_forecasts(m, seen, start)) for name, m in labelled.items()},
        {name: model.configuration for name, model in labelled.items()},
    )


def _label(models: Sequence[Model] | Mapping[str, Model]) -> Mapping[str, Model]:
    labelled = models if isinstance(models, Mapping) else {model.name: model for model in models}
    if not labelled:
        raise FormbookError("There is no model to test. Name at least one.")
    if len(labelled) < len(models):
        raise FormbookError("Two models have the same name. Give a mapping from label to model.")
    return labelled


def _forecasts(model: Model, results: pl.DataFrame, start: date) -> Rates:
    """Rates for the results from `start` on. Learning pauses on the eve of each awarded one."""
    rows, tested = results.with_row_index("row"), pl.col("date") >= start
    rates = Rates.certain(np.zeros((rows.height, 2)))

    def keep(part: pl.DataFrame, forecast: Rates) -> None:
        positions = part["row"].to_numpy()
        rates.mean[positions], rates.covariance[positions] = forecast

    played, awarded = rows.filter(PLAYED), rows.filter(~PLAYED, tested)
    for pause in [*awarded["date"].unique().sort(), date.max]:
        before = played.filter(pl.col("date") < pause)
        if before.height:
            model, forecast = model.absorb(before.drop("row"))
            keep(before, forecast)
            played = played.slice(before.height)
        if (unplayed := awarded.filter(pl.col("date") == pause)).height:
            keep(unplayed, model.rates(unplayed.drop("row")))
    return rates.take(rows.select(tested).to_series().to_numpy())
