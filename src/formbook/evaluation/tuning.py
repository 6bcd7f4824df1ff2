"""Fit a model's hyperparameters to the walk-forward forecasts that they would have made.

The loss is the log loss of win, draw and loss, plus a fifth of that of the exact score given the
outcome. A prior holds each parameter near its starting value, so a small file moves it little.
Where matches have shots, xG or odds, the loss is the mean of that with them and that without, so
that the parameters serve files of either sort.
"""

from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.matches import PLAYED
from formbook.errors import FormbookError
from formbook.evaluation.descent import Space
from formbook.evaluation.metrics import log_loss, outcomes_of, rps
from formbook.goals.bounds import Within, bounds
from formbook.goals.model import Model
from formbook.goals.registry import MODELS, configure, create, with_options
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.goals.sport_scores import SportScores
from formbook.registry import MATCH_MODELS, classes, to_toml
from formbook.results import Result, plain

MIN_MATCHES = 20
_WINDOW = timedelta(days=7305)  # twenty years
_EXACT_SCORE_WEIGHT = 0.2
_GOALS = {"rho": Within(-0.3, 0.3)}
_POINTS = {"spread": Within(0.05, 50), "correlation": Within(-0.9, 0.9)}
_DISPERSIONS = (None, 50.0, 20.0, 10.0, 5.0)
_WORTH_A_CHANGE = 3.0  # in log likelihood
_SHOOTOUT_PRIOR_SD = 0.3


@dataclass(frozen=True, repr=False)
class Tuned(Result):
    """A model's fitted settings. Its scores are on the results that it was tuned to.

    Attributes:
        model: The model with those settings. It has not seen any result yet.
        settings: The same, laid out as in a model file.
        fit: What it was tuned to, and its scores before and after.
        title: A sentence that sums up the fit.

    Example:
        >>> fb.tune("E0.csv", model="elo").model.name
        'elo'
    """

    model: Any
    settings: dict[str, Any]
    fit: dict[str, Any]
    title: str

    def to_frame(self) -> pl.DataFrame:
        """One row for each parameter."""
        rows = self.settings["parameters"].items()
        return pl.DataFrame(list(rows), {"parameter": pl.String, "value": pl.Float64}, orient="row")

    def to_dict(self) -> dict[str, Any]:
        return self.settings | {"fit": plain(self.fit)}

    def to_toml(self) -> str:
        """A model file, whose path serves wherever a model's name does."""
        return to_toml(self.settings | {"fit": self.fit}, "Written by `formbook tune`.")


def tune(
    matches: pl.DataFrame,
    model: str | Path | Model = "dynamic",
    *,
    start: date | None = None,
    until: date | None = None,
    exact_weight: float = _EXACT_SCORE_WEIGHT,
) -> Tuned:
    """Fit `model`, a name, a parameter file or a model's settings, to the matches before `until`.

    Matches from `start` on are scored, by default the last twenty years of them. Earlier ones
    only teach the ratings. With an `exact_weight` of 1 the loss is minus the log marginal
    likelihood of the scores.
    """
    history = matches.filter(PLAYED, pl.col("date") < (until or date.max)).sort("date")
    if start is None:
        start = history["date"][-1] - _WINDOW if history.height else date.min
    trial = _Trial(history, history.filter(pl.col("date") >= start), exact_weight)
    if trial.scored.height < MIN_MATCHES:
        raise FormbookError(
            f"Tuning needs at least {MIN_MATCHES} played matches between its dates, and found "
            f"{trial.scored.height}. Widen the dates, add results, or keep the shipped parameters."
        )
    given = create(model, history) if isinstance(model, str | Path) else model
    if given.name not in MODELS:
        raise FormbookError(
            f"`tune` fits {' and '.join(MODELS)}. To choose the settings of {given.name}, write "
            "them in model files and compare those with `formbook backtest`."
        )
    initial = configure(settings := given.configuration)
    of_points = isinstance(initial.scores, SportScores) and initial.scores.spread
    shape = _POINTS if of_points else _GOALS
    ranges = bounds(classes(MATCH_MODELS[given.name])[1]) | shape
    space = Space(settings["scores"] | settings["parameters"], ranges)

    def made(values: dict[str, float], scores: ScoreDistribution) -> Model:
        scores = replace(scores, **{name: values.pop(name) for name in shape})
        return configure(settings | {"parameters": values, "scores": asdict(scores)})

    x = space.search(lambda values: trial.losses(made(values, initial.scores)), trial.weights)
    found = made(space.values(x), initial.scores)
    scores = found.scores if of_points else _with_best_dispersion(found, trial)
    if scores.dispersion != initial.scores.dispersion:
        x = space.search(lambda values: trial.losses(made(values, scores)), trial.weights, x)
    slope = _shootout_slope(made(space.values(x), scores), history)
    tuned = _rounded(made(space.values(x), replace(scores, shootout_slope=slope)))
    days, before, after = trial.scored["date"], trial.rps(initial), trial.rps(tuned)
    return Tuned(
        tuned,
        tuned.configuration,
        {"matches": len(days), "first": days[0], "last": days[-1]}
        | {"rps_before": round(before, 5), "rps_after": round(after, 5)},
        f"On the {len(days):,} matches tuned to, {days[0]} to {days[-1]}, RPS went from "
        f"{before:.4f} to {after:.4f}.",
    )


@dataclass(frozen=True)
class _Trial:
    """A history, and the end of it on which forecasts are scored."""

    history: pl.DataFrame
    scored: pl.DataFrame
    exact_weight: float

    @property
    def weights(self) -> Floats:
        weights = np.repeat([1, self.exact_weight], self.scored.height)
        return np.tile(weights / 2, 2) if self._has_evidence else weights

    @property
    def _has_evidence(self) -> bool:
        figures = ("home_shots", "home_shots_on_target", "home_xg", "home_odds")
        return any(self.history[name].count() for name in figures)

    def forecasts(self, model: Model) -> Rates:
        rows = np.arange(self.history.height - self.scored.height, self.history.height)
        return model.absorb(self.history)[1].take(rows)

    def rps(self, model: Model) -> float:
        chances = model.scores.outcomes(self.forecasts(model))
        return float(rps(chances, outcomes_of(self.scored)).mean())

    def losses(self, model: Model, scores: ScoreDistribution | None = None) -> Floats:
        models = [model, with_options(model, evidence=[])] if self._has_evidence else [model]
        return np.concatenate([self._losses(each, scores or model.scores) for each in models])

    def _losses(self, model: Model, scores: ScoreDistribution) -> Floats:
        """The log loss of each outcome, followed by that of each score given its outcome."""
        home, away = self.scored.select("home_score", "away_score").to_numpy().T
        chances, exact = scores.judge(self.forecasts(model), home, away)
        outcome = log_loss(chances, outcomes_of(self.scored))
        # The floor stops one freak score, off the edge of its grid, from steering the fit.
        return np.concatenate([outcome, -np.log(exact + 1e-8) - outcome])


def _with_best_dispersion(model: Model, trial: _Trial) -> ScoreDistribution:
    """Gamma noise is not tried as well: on Poisson goals it is the same distribution."""

    def loss(scores: ScoreDistribution) -> float:
        return float(trial.weights @ trial.losses(model, scores))

    best = min((replace(model.scores, dispersion=k) for k in _DISPERSIONS), key=loss)
    return best if loss(best) < loss(model.scores) - _WORTH_A_CHANGE else model.scores


def _shootout_slope(model: Model, history: pl.DataFrame) -> float:
    """Logistic regression of all the history's shoot-outs on the forecast gap in log rates."""
    winner = pl.col("shootout_winner")
    sign = pl.when(winner == pl.col("home_team")).then(1).when(winner == pl.col("away_team"))
    signs = history.select(sign.then(-1).otherwise(0)).to_series().to_numpy()
    leads = signs * (model.absorb(history)[1].mean @ [1, -1])
    slope = prior = model.scores.shootout_slope
    # p (1 - p) is at most a quarter, so steps by this bound on the curvature cannot overshoot.
    curvature = leads @ leads / 4 + _SHOOTOUT_PRIOR_SD**-2
    for _ in range(50):
        upset = 1 - ScoreDistribution(shootout_slope=slope).shootout(leads)
        slope += float((leads @ upset - (slope - prior) / _SHOOTOUT_PRIOR_SD**2) / curvature)
    return slope


def _rounded(model: Model) -> Model:
    configuration = model.configuration
    for table in (configuration["parameters"], configuration["scores"]):
        table.update({key: float(f"{value:.4g}") for key, value in table.items() if value})
    return configure(configuration)
