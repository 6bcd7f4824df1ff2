"""Walk-forward evaluation: every match is forecast from earlier dates only, then scored."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Floats
from formbook.data.matches import HAS_RESULT, PLAYED
from formbook.errors import FormbookError, did_you_mean
from formbook.evaluation.frozen import frozen_components
from formbook.evaluation.metrics import METRICS, outcomes_of, paired_difference
from formbook.evaluation.walk_forward import PastForecasts, walk_each, within_dates
from formbook.goals import odds
from formbook.goals.model import Model
from formbook.goals.odds import DEFAULT_MARGIN
from formbook.methods.ensemble import Component, components, mixed_outcomes
from formbook.work.parallel import Job, one_blas_thread

_FILTERS = {"elo": 2e-6, "dynamic": 2e-5}  # seconds a match; neither calls BLAS
_COMPARISON = {
    **dict.fromkeys(("model", "baseline", "metric"), pl.String),
    **dict.fromkeys(("difference", "low", "high"), pl.Float64),
}


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(PastForecasts):
    """The forecasts that some models would have made of the same matches.

    Attributes:
        matches: The matches that were scored.
        chances: For each model, an array with a row for each match: home win, draw and away win.
        configurations: Each model's settings.
        parts: The scoring rates behind each model's chances.
        tables: The extra tables that were asked for, such as "folds" or "calibration".

    Example:
        >>> fb.backtest("E0.csv", folds=2, models="elo").tables["folds"].height
        2
    """

    matches: pl.DataFrame
    chances: Mapping[str, Floats]
    configurations: Mapping[str, dict[str, Any]]
    parts: Mapping[str, Sequence[Component]] = field(default_factory=dict)
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def where(self, condition: pl.Expr) -> NDArray[np.bool_]:
        """Which of the matches meet a condition."""
        return self.matches.select(condition.fill_null(False)).to_series().to_numpy()

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Backtest":
        """The forecasts of some of the matches."""
        rows = np.arange(self.matches.height)[rows]
        if not len(rows):
            raise FormbookError("That leaves no match to score. Widen the dates.")
        chances = {name: p[rows] for name, p in self.chances.items()}
        parts = {name: [part.take(rows) for part in each] for name, each in self.parts.items()}
        return replace(self, matches=self.matches[rows], chances=chances, parts=parts, tables={})

    def scores(self, model: str, metric: str = "rps") -> Floats:
        """One model's score for each match."""
        return METRICS[metric](self.chances[model], outcomes_of(self.matches))

    def summary(self) -> pl.DataFrame:
        """Each model's `matches`, and its mean `rps`, `log_loss`, `brier` and `modal_hits`."""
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
        return self._stacked(self.matches.select("date", *sides), ["p_home", "p_draw", "p_away"])

    def to_dict(self) -> dict[str, Any]:
        """The summary, the comparisons and each model's settings, as plain JSON values."""
        facts = {"matches": self.matches.height, "awarded": self.matches.filter(~PLAYED).height}
        notes = {"notes": list(self.notes)} if self.notes else {}
        return self._report(self.matches["date"], facts, **self.tables) | notes


def walk_forward(*arguments: Any, **options: Any) -> Backtest:
    """The result of `walks`."""
    return walks(*arguments, **options).run("Backtesting")


def walks(
    matches: pl.DataFrame,
    models: Sequence[Model] | Mapping[str, Model],
    start: date,
    end: date | None = None,
    *,
    tournaments: Sequence[str] = (),
    bookmakers: bool = False,
    own_odds: float | None = None,
    margin: str = DEFAULT_MARGIN,
    only: pl.Expr | None = None,
    cutoff: pl.Expr | None = None,
) -> Job[Backtest]:
    """Forecast every result from `start` to `end`, both included, with models that know nothing.

    An awarded result is forecast and scored, so that the figures can be checked against the
    written rows, but no model learns from it. Naming `tournaments` scores those alone.
    `bookmakers` adds their chances, and scores only the matches that they priced. `own_odds`
    adds each model again, moved that share of the way to each match's own odds. `only` picks the
    matches to score. `cutoff` gives each a day from which its forecast has learned nothing.
    """
    labelled = models if isinstance(models, Mapping) else {model.name: model for model in models}
    if len(labelled) < len(models):
        raise FormbookError("Two models have the same name. Give a mapping from label to model.")
    seen, tested = _window(matches, start, end, tournaments, only)
    two_way = all(model.scores.has_overtime for model in labelled.values())
    rows, prices = np.flatnonzero(tested), odds.prices(seen, two_way=two_way)
    priced = rows[~np.isnan(odds.chances(prices[rows], margin)[:, 0])]
    if (bookmakers or own_odds is not None) and not len(priced):
        raise FormbookError("None of those matches has odds. Drop --bookmakers and --own-odds.")
    rows = priced if bookmakers else rows

    def finish(mixtures: dict[str, list[Component]]) -> Backtest:
        chances = {}
        for name, parts in mixtures.items():
            chances[name] = mixed_outcomes(parts)
            if own_odds is not None:
                blended = [_blended(part, prices[rows], own_odds, margin) for part in parts]
                chances[f"{name} + {own_odds:.0%} own odds"] = mixed_outcomes(blended)
        if bookmakers:
            chances["bookmakers"] = odds.chances(prices[rows], margin)
        configurations = {name: model.configuration for name, model in labelled.items()}
        return Backtest(seen[rows], chances, configurations, mixtures)

    def walk(model: Model) -> list[Component]:
        with nullcontext() if model.name in _FILTERS else one_blas_thread():
            if cutoff is None:
                return [part.take(rows) for part in components(model, seen, start)]
            return frozen_components(model, seen, seen[rows], cutoff)

    def seconds(model: Model) -> float:
        return _FILTERS[model.name] * seen.height if model.name in _FILTERS else 2e-3 * len(rows)

    return walk_each(labelled, walk, seconds).then(finish)


def _window(
    matches: pl.DataFrame,
    start: date,
    end: date | None,
    tournaments: Sequence[str],
    only: pl.Expr | None,
) -> tuple[pl.DataFrame, pl.Series]:
    """The results up to `end`, and which of them are to be scored."""
    results = matches.filter(HAS_RESULT).drop_nulls("date").sort("date", maintain_order=True)
    if results.is_empty():
        raise FormbookError("There are no dated results to test on. Give a file with scores.")
    tested = within_dates(results["date"], start, end, "results")
    seen = results.filter(pl.col("date") <= (end or date.max))
    tested = tested.head(seen.height)
    for name in sorted({*tournaments} - {*(labels := seen["tournament"].filter(tested))}):
        hint = did_you_mean(name, labels.drop_nulls().unique().to_list())
        raise FormbookError(f'No result in those dates is of the tournament "{name}".{hint}')
    if tournaments:
        tested &= seen["tournament"].is_in(tournaments).fill_null(False)
    if only is not None and not (tested := tested & seen.select(only).to_series()).any():
        raise FormbookError("No result in those dates is of the chosen kind. Widen the dates.")
    return seen, tested


def _blended(part: Component, prices: Floats, share: float, margin: str) -> Component:
    from formbook.goals.implied import blend

    part.scores.require_football("--own-odds")
    return part._replace(rates=blend(part.rates, prices, share, margin, part.scores.rho))
