"""Walk-forward evaluation of race models: each race is forecast from earlier days, then scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.races import INDIVIDUAL, OUTCOME, STARTED
from formbook.data.sports import Sport
from formbook.evaluation.metrics import paired_difference
from formbook.evaluation.walk_forward import PastForecasts, before_each, walk_each, within_dates
from formbook.races.entrants import scoring_of
from formbook.races.model import THRESHOLDS, RaceModel
from formbook.races.teams.legs import complete_teams, legs_of
from formbook.streams import Stream
from formbook.work.parallel import Job, one_blas_thread

SIMS = 10_000
_SECONDS_A_STARTER = 2e-4
_BINS = (0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97)
_COMPARISON = {
    **dict.fromkeys(("model", "baseline"), pl.String),
    **dict.fromkeys(("difference", "low", "high", "relative"), pl.Float64),
}


@dataclass(frozen=True, eq=False, repr=False)
class RaceBacktest(PastForecasts):
    """The forecasts that some models would have made for the same starters.

    Attributes:
        starters: One row for each race and starter.
        chances: By model, as (starter, threshold).
        configurations: By model, its settings.

    Example:
        >>> fb.backtest("races.csv.gz", "2026-03-01").summary()["model"][0]
        'dynamic'
    """

    starters: pl.DataFrame
    chances: Mapping[str, Floats]
    configurations: Mapping[str, dict[str, Any]]

    @property
    def thresholds(self) -> dict[str, int]:
        """Teams have only the first few."""
        return dict(list(THRESHOLDS.items())[: next(iter(self.chances.values())).shape[1]])

    @property
    def outcomes(self) -> Floats:
        """1 where a starter was placed within a threshold. Tied athletes all score."""
        places = self.starters["place"].to_numpy()[:, None]
        return (places <= np.array(list(self.thresholds.values()))).astype(np.float64)

    def scores(self, model: str) -> Floats:
        """One model's Brier score, as (starter, threshold)."""
        return np.square(self.chances[model] - self.outcomes)

    def summary(self) -> pl.DataFrame:
        """One row a model: the Brier score at each threshold, and `brier`, their mean."""
        names = [name.replace("p_", "brier_", 1) for name in self.thresholds]
        return pl.DataFrame(
            {"model": model, "starters": self.starters.height, "brier": self.scores(model).mean()}
            | dict(zip(names, self.scores(model).mean(axis=0), strict=True))
            for model in self.chances
        )

    def comparisons(self) -> pl.DataFrame:
        """Each later model's mean Brier score minus the first's, with a 95% interval by race."""
        first, *others = self.chances
        baseline, races = self.scores(first).mean(axis=1), self.starters["race_id"].to_numpy()
        rows = []
        for model in others:
            difference = paired_difference(self.scores(model).mean(axis=1), baseline, races)
            rows.append((model, first, *difference, difference.mean / max(baseline.mean(), 1e-12)))
        return pl.DataFrame(rows, schema=_COMPARISON, orient="row")

    def calibration(self) -> pl.DataFrame:
        """Forecasts of all thresholds in bands, with their mean and how often they came true."""
        return pl.concat(
            pl.DataFrame({"forecast": chances.ravel(), "observed": self.outcomes.ravel()})
            .with_columns(band=np.digitize(chances.ravel(), _BINS))
            .group_by("band")
            .agg(pl.len().alias("count"), pl.col("forecast", "observed").mean())
            .sort("band")
            .select(pl.lit(model).alias("model"), pl.exclude("band"))
            for model, chances in self.chances.items()
        )

    def to_frame(self) -> pl.DataFrame:
        """One row for each model and starter, named as the input spelled them."""
        who = "team" if self.starters["team"].count() else pl.col("spelled").alias("athlete")
        return self._stacked(self.starters.select("date", "race", who), list(self.thresholds))

    def to_dict(self) -> dict[str, Any]:
        facts = {"races": self.starters["race_id"].n_unique(), "starters": self.starters.height}
        return self._report(self.starters["date"], facts, calibration=self.calibration())


def walks(
    history: pl.DataFrame,
    models: Mapping[str, RaceModel],
    start: date,
    end: date | None = None,
    sims: int = SIMS,
    teams_of: Sport | None = None,
) -> Job[RaceBacktest]:
    """Forecast the individual races from `start` to `end`, with models that know nothing yet.

    With `teams_of`, it is that sport's team events instead, from the line-ups that raced.
    """
    starters = _as_listed(history.filter(~INDIVIDUAL if teams_of else INDIVIDUAL, STARTED))
    if teams_of:
        whole = (complete_teams(race, teams_of) for race in starters.partition_by("race_id"))
        starters = pl.concat([starters.clear(), *(race.sort("team") for race in whole)])
    what = "team races" if teams_of else "individual races"
    starters = starters.filter(within_dates(starters["date"], start, end, what))
    lists = starters.drop(*OUTCOME, "line").with_columns(p_start=1.0)
    if teams_of:
        starters = starters.unique(["race_id", "team"], keep="first", maintain_order=True)

    def chances(model: RaceModel, start_list: pl.DataFrame) -> Floats:
        name = start_list.select("date", "category", "discipline").row(0)
        stream = Stream("/".join(map(str, name)))
        if teams_of is None:
            return model.chances(start_list, stream, sims)
        kept = sum(place <= teams_of.team_depth for place in THRESHOLDS.values())
        return scoring_of(model, legs_of(start_list, teams_of)).chances(stream, sims)[:, :kept]

    def walk(model: RaceModel) -> Floats:
        with one_blas_thread():
            races = before_each(model, history, lists)
            return np.concatenate([chances(model, start_list) for start_list in races])

    settings = {name: model.configuration for name, model in models.items()}
    job = walk_each(models, walk, lambda _: starters.height * _SECONDS_A_STARTER)
    return job.then(lambda found: RaceBacktest(starters, found, settings))


def _as_listed(starters: pl.DataFrame) -> pl.DataFrame:
    """A source is expected to leave out non-finishers if it did so in its last such race."""
    races = starters.unique("race_id", maintain_order=True)
    flag, kind = pl.col("finishers_only"), ("source", "discipline", "category")
    first = pl.when(pl.col("date").is_first_distinct()).then(flag.shift()).forward_fill()
    expected = first.over(kind).fill_null(flag.cum_min().over("source"))
    return starters.drop("finishers_only").join(
        races.select("race_id", finishers_only=expected), "race_id", maintain_order="left"
    )
