"""A mixture of match models, each with its own rates and score distribution."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Flags, Floats
from formbook.data.matches import PLAYED
from formbook.goals.fixtures import day_number
from formbook.goals.model import Model, informed
from formbook.goals.refitted import periods
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.goals.walk import walk

REFIT_DAYS, WINDOW_DAYS = 91, 1096
_ROUNDS, _SETTLED = 2000, 1e-6
_PRIOR_MATCHES = 1  # credited to each member, which keeps weights near equal on little evidence


class Component(NamedTuple):
    """One model's part in the forecasts of n matches."""

    weight: Floats  # (n,)
    rates: Rates
    scores: ScoreDistribution

    def take(self, rows: NDArray[np.integer] | Flags) -> "Component":
        return Component(self.weight[rows], self.rates.take(rows), self.scores)


def components(model: Model, results: pl.DataFrame, since: date = date.min) -> list[Component]:
    """Any model's walk over results, as a mixture. A single model is a mixture of one."""
    if isinstance(model, Ensemble):
        return model.mix(results, since)[1]
    return [Component(np.ones(results.height), walk(model, results, since)[1], model.scores)]


def mixed_outcomes(parts: Sequence[Component]) -> Floats:
    """Home win, draw and away win, as (n, 3)."""
    return np.sum([p.weight[:, None] * p.scores.outcomes(p.rates) for p in parts], axis=0)


def pooled(weights: Floats, rates: Sequence[Rates]) -> Rates:
    """The mean and covariance of a mixture, with weights as (n, members)."""
    means, covariances = (np.array(part) for part in zip(*rates, strict=True))
    mean = np.einsum("nk,kns->ns", weights, means)
    apart = (means - mean)[..., None] * (means - mean)[..., None, :]
    return Rates(mean, np.einsum("nk,knst->nst", weights, covariances + apart))


def stack(chances: Floats) -> Floats:
    """The weights under which what happened was likeliest, by EM. `chances` is (n, members)."""
    weights = np.full(chances.shape[1], 1 / chances.shape[1])
    for _ in range(_ROUNDS):
        credit = weights * (chances.T @ (1 / (chances @ weights))) + _PRIOR_MATCHES
        before, weights = weights, credit / credit.sum()
        if np.abs(weights - before).max() < _SETTLED:
            break
    return weights


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Forecasts and backtests mix the members' own distributions.

    As a `Model` it gives a summary, for callers that need one pair of rates: the mixture's mean
    and covariance, under the members' average score distribution.
    """

    name: ClassVar[str] = "ensemble"

    members: tuple[Model, ...]
    fixed: tuple[float, ...] | None  # None: learned from the members' earlier forecasts
    # The day of each result, and the chance that each member gave its outcome beforehand.
    days: Floats = field(default_factory=lambda: np.zeros(0), repr=False)
    chances: Floats = field(default_factory=lambda: np.zeros(0), repr=False)

    @property
    def scores(self) -> ScoreDistribution:
        def mean(figure: Callable[[ScoreDistribution], float]) -> float:
            return float(np.average([figure(m.scores) for m in self.members], weights=self.fixed))

        extra = mean(lambda s: 1 / (s.dispersion or np.inf) + 1 / (s.noise or np.inf))
        return ScoreDistribution(
            dispersion=max(1 / extra, 1) if extra > 1e-3 else None,
            rho=mean(lambda s: s.rho),
            shootout_slope=mean(lambda s: s.shootout_slope),
        )

    @property
    def configuration(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "members": [member.configuration for member in self.members],
            "weights": list(self.fixed) if self.fixed else "learned",
        }

    @property
    def weights(self) -> Floats:
        """The weights for coming matches."""
        return self.weights_on(pl.Series([None], dtype=pl.Date))[0]

    def weights_on(self, days: pl.Series) -> Floats:
        """The weights (n, members) in force on any days. A null is a day to come."""
        weights = np.ones((len(days), len(self.members))) * (self.fixed or 1 / len(self.members))
        if self.fixed or not len(self.days):
            return weights
        morrow = date(1970, 1, 2) + timedelta(self.days[-1])
        days = days.fill_null(morrow).clip(upper_bound=morrow)
        order = days.arg_sort().to_numpy()
        for refit, rows in periods(days.sort(), REFIT_DAYS):
            age = day_number(refit) - self.days
            if (window := (age > 0) & (age <= WINDOW_DAYS)).any():
                weights[order[rows]] = stack(self._record[window])
        return weights

    def needs_from(self, results: pl.DataFrame, since: date) -> date:
        """The day from which members must forecast these results, to be weighted from `since`."""
        if self.fixed or results.is_empty() or since <= results["date"][0]:
            return since
        last: date = results["date"].drop_nulls()[-1]
        return min(since, last) - timedelta(WINDOW_DAYS + REFIT_DAYS)

    def after(
        self, results: pl.DataFrame, members: Sequence[Model], forecasts: Sequence[Rates]
    ) -> Self:
        """The ensemble once its members have forecast these results, and absorbed them."""
        if self.fixed:
            return replace(self, members=tuple(members))
        judged = results.select(PLAYED).to_series().to_numpy() & ~np.any(
            [np.isnan(rates.mean[:, 0]) for rates in forecasts], axis=0
        )
        played = results.filter(judged)
        outcome = 1 - (played["home_score"] - played["away_score"]).sign().to_numpy()
        given = [
            member.scores.outcomes(rates.take(judged))[np.arange(played.height), outcome]
            for member, rates in zip(members, forecasts, strict=True)
        ]
        return replace(
            self,
            members=tuple(members),
            days=np.append(self.days, played["date"].cast(pl.Int32).to_numpy()),
            chances=np.append(self.chances, np.maximum(np.transpose(given), 1e-12)),
        )

    def mix(self, results: pl.DataFrame, since: date) -> tuple[Self, list[Component]]:
        """`walk`, with each member's part in the forecasts."""
        start = self.needs_from(results, since)
        members, forecasts = zip(*(walk(m, results, start) for m in self.members), strict=True)
        model = self.after(results, members, forecasts)
        wanted = (results["date"] >= since).to_numpy()
        weights = np.full((results.height, len(members)), np.nan)
        weights[wanted] = model.weights_on(results["date"].filter(wanted))
        return model, list(map(Component, weights.T, forecasts, (m.scores for m in members)))

    def learn(self, results: pl.DataFrame) -> Self:
        return self.mix(results, date.max)[0]

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        model, parts = self.mix(results, date.min)
        return model, pooled(np.transpose([p.weight for p in parts]), [p.rates for p in parts])

    def knowing(self, pool: str | None, as_of: date | None) -> Self:
        return replace(self, members=tuple(informed(m, pool, as_of) for m in self.members))

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        forecasts = [member.rates(fixtures) for member in self.members]
        return pooled(np.tile(self.weights, (fixtures.height, 1)), forecasts)

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        parts = zip(self.weights, self.members, strict=True)
        return np.hstack([np.sqrt(weight) * member.errors(teams, on) for weight, member in parts])

    def ratings(self, on: date) -> pl.DataFrame:
        """The weighted mean of the members' ratings, each in standard deviations of its own."""
        rating = pl.col("rating")
        standard = ((rating - rating.mean()) / rating.std()).fill_nan(0)
        tables = [
            member.ratings(on).select("team", standard * weight, "matches", "last_played")
            for weight, member in zip(self.weights.tolist(), self.members, strict=True)
        ]
        teams = pl.concat(tables, how="vertical_relaxed").group_by("team")
        summed = teams.agg(rating.sum(), pl.col("matches", "last_played").max())
        return summed.sort("rating", "team", descending=[True, False])

    def state(self) -> dict[str, NDArray[Any]]:
        states = enumerate(member.state() for member in self.members)
        own = {"days": self.days, "chances": self.chances}
        return own | {f"{k}/{key}": array for k, state in states for key, array in state.items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        members = tuple(
            member.restore(
                {key.removeprefix(f"{k}/"): state[key] for key in state if key.startswith(f"{k}/")}
            )
            for k, member in enumerate(self.members)
        )
        days, chances = (state[key].astype(np.float64) for key in ("days", "chances"))
        return replace(self, members=members, days=days, chances=chances)

    @property
    def _record(self) -> Floats:
        return self.chances.reshape(len(self.days), len(self.members))
