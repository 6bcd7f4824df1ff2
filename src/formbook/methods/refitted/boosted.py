"""Two XGBoost Poisson regressors, one for each side's goals, that correct Elo's rates."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.geography import journeys, rest_days
from formbook.data.matches import SIDES
from formbook.data.team_figures import TeamFigures
from formbook.data.timeline import latest_before
from formbook.errors import log, require
from formbook.goals.bounds import Within
from formbook.goals.elo import Elo, EloParameters
from formbook.goals.fixtures import NameIndex, encode, goals
from formbook.goals.refitted import RefitDays, Refitted
from formbook.goals.scores import Rates
from formbook.methods.refitted.regression import WindowYears, latest

MIN_MATCHES = 300  # on fewer no trees are grown
_MAX_TREES, _PATIENCE = 1000, 20

Trees = tuple[Any, ...]  # the home and away boosters, or none
_FULLY_RESTED = 14
_FORM_MATCHES = (5, 25)  # half-lives


class BoostedParameters(NamedTuple):
    """`[parameters]` in a file of `boosted`. The last four are also those of `elo`."""

    refit_days: RefitDays
    """The days between refits in a backtest."""
    window_years: WindowYears
    """Older results are left out."""
    holdout: Annotated[float, Within(0.05, 0.5)]
    """Trees are added until they stop helping on this latest share of the results."""
    learning_rate: Annotated[float, Within(0.005, 1)]
    """XGBoost's learning rate."""
    depth: Annotated[float, Within(1, 12)]
    """The greatest depth of a tree."""
    min_leaf: Annotated[float, Within(1, 10000)]
    """XGBoost's `min_child_weight`."""
    k: Annotated[float, Within(2, 150)]
    """The Elo points at stake in an ordinary match."""
    home_points: Annotated[float, Within(-100, 300)]
    """The Elo points that the home side is given."""
    slope: Annotated[float, Within(0.2, 3)]
    """A lead of d Elo points gives the log rates level + slope * d / 400 and level - slope * d /
    400.
    """
    level: Annotated[float, Within(-1.5, 2.5)]
    """The log scoring rate of two equal sides."""


class _Past(NamedTuple):
    """A model's results, as they looked beforehand."""

    elo: Elo  # after them all
    points: Floats  # (n, 2)
    rates: Floats  # (n, 2): Elo's log rates
    forms: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Boosted(Refitted[Trees]):
    """Only the trees wait for a refit. Their features are always those of the match's eve."""

    name: ClassVar[str] = "boosted"

    inputs: TeamFigures = field(default_factory=TeamFigures, repr=False)

    def __post_init__(self) -> None:
        require("xgboost", "boost", f"The model {self.name}")

    @property
    def configuration(self) -> dict[str, Any]:
        inputs = self.inputs.describe()
        return super().configuration | ({"input_hashes": inputs} if inputs else {})

    def knowing(self, pool: str | None, as_of: date | None) -> Self:
        return replace(self, inputs=self.inputs.knowing(pool, as_of))

    def fit(self, results: pl.DataFrame) -> Trees:
        """`results` are the first of the model's own."""
        p: BoostedParameters = self.parameters
        recent = latest(results, p.window_years)
        if recent.height < MIN_MATCHES:
            if results is self.results and results.height:
                log.warning(
                    "boosted grows no trees on under %d results, so this is Elo's forecast.",
                    MIN_MATCHES,
                )
            return ()
        rows, scored = slice(results.height - recent.height, results.height), goals(recent)
        margins = self._past.rates[rows] + np.log(scored.exposure)[:, None]
        return tuple(
            _grow(p, self._features[0, rows], side, margin)
            for side, margin in zip((scored.home, scored.away), margins.T, strict=True)
        )

    def recall(self, fit: Trees, rows: slice) -> Rates:
        return _predict(fit, self.results[rows], self._features[:, rows], self._past.rates[rows])

    def forecast(self, fit: Trees, fixtures: pl.DataFrame) -> Rates:
        elo, forms = self._past.elo, self._past.forms
        table = features(fixtures, elo.points_of(fixtures), self.results, forms, self.inputs)
        return _predict(fit, fixtures, table, elo.rates(fixtures).mean)

    @cached_property
    def _past(self) -> _Past:
        own = EloParameters(*(getattr(self.parameters, key) for key in EloParameters._fields))
        elo, points, rates = Elo(own, self.scores).rate(self.results)
        return _Past(elo, points, rates.mean, form(self.results, points, rates.expected_goals()))

    @cached_property
    def _features(self) -> Floats:
        past = self._past
        return features(self.results, past.points, self.results, past.forms, self.inputs)


def _grow(p: BoostedParameters, table: Floats, scored: Floats, margin: Floats) -> Any:
    """As many trees as help on the latest matches, then grown again on all of them."""
    import xgboost

    def matrix(rows: slice) -> Any:
        return xgboost.DMatrix(table[rows], scored[rows], base_margin=margin[rows], nthread=1)

    settings = {
        "objective": "count:poisson",
        "eta": p.learning_rate,
        "max_depth": round(p.depth),
        "min_child_weight": p.min_leaf,
        "max_bin": 64,
        "nthread": 1,  # so that a forecast does not depend on the machine
    }
    split = round(len(table) * (1 - p.holdout))
    trial = xgboost.train(
        settings,
        matrix(slice(split)),
        _MAX_TREES,
        evals=[(matrix(slice(split, None)), "later")],
        early_stopping_rounds=_PATIENCE,
        verbose_eval=False,
    )
    return xgboost.train(settings, matrix(slice(None)), trial.best_iteration + 1)


def _predict(trees: Trees, fixtures: pl.DataFrame, table: Floats, elo: Floats) -> Rates:
    """On neutral ground, the mean over both ways of listing the sides."""
    if not trees or fixtures.is_empty():
        return Rates.certain(elo)

    def corrections(rows: Floats) -> Floats:
        how = {"predict_type": "margin", "base_margin": np.zeros(len(rows))}
        return np.column_stack([side.inplace_predict(rows, **how) for side in trees]).astype(float)

    listed, turned = corrections(table[0]), corrections(table[1])[:, ::-1]
    neutral = fixtures["neutral"].fill_null(False).to_numpy()[:, None]
    return Rates.certain(elo + np.where(neutral, (listed + turned) / 2, listed))


def form(results: pl.DataFrame, elo: Floats, expected: Floats) -> pl.DataFrame:
    """After each match, each side's running means.

    They are of its own Elo, its opponents', and its goals for and against less those expected.
    """
    surprise = np.clip(results.select("home_score", "away_score").to_numpy() - expected, -4, 4)
    sides = pl.concat(
        results.select("date", team=f"{side}_team")
        .with_row_index()
        .with_columns(
            elo=elo[:, k], met=elo[:, 1 - k], scored=surprise[:, k], conceded=surprise[:, 1 - k]
        )
        for k, side in enumerate(SIDES)
    )
    figures = pl.col("elo", "met", "scored", "conceded")
    return sides.sort("index").select(
        "team",
        "date",
        *(figures.ewm_mean(half_life=n).over("team").name.suffix(f"_{n}") for n in _FORM_MATCHES),
        matches=pl.int_range(1, pl.len() + 1).over("team").clip(upper_bound=100),
    )


def features(
    fixtures: pl.DataFrame,
    elo: Floats,
    history: pl.DataFrame,
    forms: pl.DataFrame,
    inputs: TeamFigures,
) -> Floats:
    """(2, n, k): each match as it is listed, and with its sides exchanged. NaN is not known.

    `elo` is the two sides' points before each match.
    """
    f, days = encode(fixtures, NameIndex())[0], fixtures["date"]
    known = rest_days(fixtures, history).select(pl.all().clip(upper_bound=_FULLY_RESTED))
    if inputs.cities.height:
        known = known.hstack(journeys(fixtures, history, inputs.cities))

    def of_side(k: int, side: str) -> Floats:
        teams = fixtures[f"{side}_team"]
        own = latest_before(forms, teams, days).drop("team", "date")
        own = own.with_columns(pl.col("^(elo|met)_.*$") - pl.Series(elo[:, k]))
        own = own.hstack(known.select(f"^{side}_.*$"))
        if inputs.rankings.rows.height:  # standardised, since FIFA has changed its scale
            own = own.with_columns(fifa=inputs.rankings.standard(teams, days))
        if inputs.squads.rows.height:
            own = own.with_columns(squad=inputs.squads.on(teams, days))
        return np.column_stack([elo[:, k], own.cast(pl.Float64).to_numpy()])

    home, away = (of_side(k, side) for k, side in enumerate(SIDES))
    venue = [known[name].to_numpy() for name in known.columns if not name.startswith(SIDES)]
    shared = np.column_stack([f.at_home, f.importance, *venue])
    return np.stack([np.hstack([a, b, a - b, shared]) for a, b in ((home, away), (away, home))])
