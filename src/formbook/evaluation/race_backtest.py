"""Walk-forward evaluation of race models: each race is forecast from earlier days, then scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.races import INDIVIDUAL, OUTCOME, STARTED
from formbook.data.sports import Sport
from formbook.errors import FormbookError
from formbook.evaluation.metrics import paired_difference
from formbook.pools.history import Request
from formbook.pools.race_history import alone
from formbook.races.model import THRESHOLDS, RaceModel
from formbook.races.registry import create
from formbook.races.teams.events import scoring_of
from formbook.races.teams.legs import complete_teams, legs_of
from formbook.streams import Stream
from formbook.work.parallel import Job, one_blas_thread

SIMS = 10_000
_SECONDS_A_STARTER = 2e-4  # a rough guess is enough to tell whether to start processes
_BINS = (0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97)
_COMPARISON = {
    **dict.fromkeys(("model", "baseline"), pl.String),
    **dict.fromkeys(("difference", "low", "high", "relative"), pl.Float64),
}


@dataclass(frozen=True, eq=False, repr=False)
class RaceBacktest:
    """The forecasts that some models would have made for the same starters."""

    starters: pl.DataFrame
    chances: Mapping[str, Floats]  # by model, as (starter, threshold)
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
        starters = self.starters.select("date", "race", who)
        names = list(self.thresholds)
        return pl.concat(
            starters.hstack(pl.DataFrame(chances, names, orient="row")).with_columns(
                model=pl.lit(model)
            )
            for model, chances in self.chances.items()
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "from": self.starters["date"][0].isoformat(),
            "to": self.starters["date"][-1].isoformat(),
            "races": self.starters["race_id"].n_unique(),
            "starters": self.starters.height,
            "summary": self.summary().to_dicts(),
            "comparisons": self.comparisons().to_dicts(),
            "calibration": self.calibration().to_dicts(),
            "models": dict(self.configurations),
        }

    def __repr__(self) -> str:
        dates, races = self.starters["date"], self.starters["race_id"].n_unique()
        scores = ", ".join(f"{model} {self.scores(model).mean():.4f}" for model in self.chances)
        return f"<Backtest of {races:,} races, {dates[0]} to {dates[-1]}; Brier: {scores}>"


def backtest_races(
    request: Request, choices: Sequence[Any], start: date, end: date | None, teams: bool
) -> Job[RaceBacktest]:
    sport, history = alone(request)
    models = {
        str(c) if isinstance(c, str | PathLike) else c.name: create(c, sport) for c in choices
    }
    return walks(history, models, start, end, teams_of=sport if teams else None)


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
    if not models:
        raise FormbookError("There is no model to test. Name at least one.")
    tested = pl.col("date").is_between(start, end or date.max)
    kind = ~INDIVIDUAL if teams_of else INDIVIDUAL
    starters = _as_listed(history.filter(kind, STARTED)).filter(tested)
    if teams_of:
        whole = (complete_teams(race, teams_of) for race in starters.partition_by("race_id"))
        starters = pl.concat([starters.clear(), *(race.sort("team") for race in whole)])
    if starters.is_empty():
        raise FormbookError(
            f"There are no {'team' if teams_of else 'individual'} races from {start}"
            f"{f' to {end}' if end else ' on'}. "
            f"Choose dates between {history['date'][0]} and {history['date'][-1]}."
        )
    lists = starters.drop(*OUTCOME, "line").with_columns(p_start=1.0)
    by_day = lists.partition_by("date", as_dict=True)
    if teams_of:
        starters = starters.unique(["race_id", "team"], keep="first", maintain_order=True)

    def chances(model: RaceModel, start_list: pl.DataFrame, stream: Stream) -> Floats:
        if teams_of is None:
            return model.chances(start_list, stream, sims)
        kept = sum(place <= teams_of.team_depth for place in THRESHOLDS.values())
        return scoring_of(model, legs_of(start_list, teams_of)).chances(stream, sims)[:, :kept]

    def forecasts(model: RaceModel) -> Iterator[Floats]:
        if (earlier := history.filter(pl.col("date") < start)).height:
            model.absorb(earlier)
        for day, results in history.filter(tested).partition_by("date", as_dict=True).items():
            for start_list in by_day[day].partition_by("race_id") if day in by_day else ():
                name = start_list.select("date", "category", "discipline").row(0)
                yield chances(model, start_list, Stream("/".join(map(str, name))))
            model.absorb(results)

    def walked(model: RaceModel) -> tuple[Floats, dict[str, Any]]:
        with one_blas_thread():
            return np.concatenate(list(forecasts(model))), model.configuration

    def finish(results: list[tuple[Floats, dict[str, Any]]]) -> RaceBacktest:
        by_model = (dict(zip(models, part, strict=True)) for part in zip(*results, strict=True))
        return RaceBacktest(starters, *by_model)

    seconds = starters.height * _SECONDS_A_STARTER
    tasks = [partial(walked, model) for model in models.values()]
    return Job(tasks, [seconds] * len(tasks), finish)


def _as_listed(starters: pl.DataFrame) -> pl.DataFrame:
    """A source is expected to leave out non-finishers if it did so in its last such race."""
    races = starters.unique("race_id", maintain_order=True)
    flag, kind = pl.col("finishers_only"), ("source", "discipline", "category")
    first = pl.when(pl.col("date").is_first_distinct()).then(flag.shift()).forward_fill()
    expected = first.over(kind).fill_null(flag.cum_min().over("source"))
    return starters.drop("finishers_only").join(
        races.select("race_id", finishers_only=expected), "race_id", maintain_order="left"
    )
