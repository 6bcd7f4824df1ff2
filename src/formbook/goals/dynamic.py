"""The default match model: team strengths that drift, tracked with their joint covariance."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.errors import FormbookError
from formbook.goals import effects
from formbook.goals.belief import Strengths, debut_strength, effect_on, saturate, strength_on
from formbook.goals.fixtures import (
    YEAR,
    Integers,
    Roll,
    appearances,
    day_number,
    encode,
    goals,
    number,
    rating_table,
)
from formbook.goals.parameters import Parameters
from formbook.goals.scores import Floats, Rates, ScoreDistribution

MAX_TEAMS = 5000
_ACTIVE_DAYS = 4 * YEAR


def _nobody() -> Strengths:
    return Strengths(np.zeros(0), np.zeros((0, 0)), np.zeros(0), np.zeros(0))


@dataclass(frozen=True, eq=False)
class Dynamic:
    """A Bayesian filter over results, described in docs/models.md. It implements `Model`."""

    name: ClassVar[str] = "dynamic"

    parameters: Parameters
    scores: ScoreDistribution
    roll: Roll = field(default_factory=Roll, repr=False)
    strengths: Strengths = field(default_factory=_nobody, repr=False)
    learned: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    record: Floats = field(default_factory=lambda: np.zeros((0, 2)), repr=False)

    @property
    def configuration(self) -> dict[str, Any]:
        parameters = self.parameters._asdict()
        return {"model": self.name, "parameters": parameters, "scores": asdict(self.scores)}

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        from formbook.goals.filtering import run

        p, order = self.parameters, _canonical_order(results)
        results = results[order]
        fixtures, roll = encode(results, self.roll)
        strengths, others = self._strengths(roll), effects.unpack(p, roll, self.learned)
        design = effects.design(p, roll, fixtures)
        moments = np.zeros((results.height, 4))
        run(p, fixtures, goals(results), design, strengths, others, len(self.roll.teams), moments)
        lower = np.tril(strengths.covariance)
        model = replace(
            self,
            roll=roll,
            strengths=strengths._replace(covariance=lower + np.tril(lower, -1).T),
            learned=effects.pack(p, roll, others),
            record=appearances(fixtures, self.record, len(roll.teams)),
        )
        return model, self._rates(*moments[np.argsort(order)].T)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        p = self.parameters
        f, roll = encode(fixtures, self.roll)
        s, design = self._strengths(roll), effects.design(p, roll, f)
        home, home_drift = strength_on(p, s, f.home, f.day)
        away, away_drift = strength_on(p, s, f.away, f.day)
        new_home, new_away = f.home >= len(self.roll.teams), f.away >= len(self.roll.teams)
        lead = np.select(
            [new_home & ~new_away, new_away & ~new_home],
            [
                debut_strength(p, away, s.company[f.away]) - away,
                home - debut_strength(p, home, s.company[f.home]),
            ],
            home - away,
        )
        own = np.diagonal(s.covariance)
        doubt = own[f.home] + own[f.away] - 2 * s.covariance[f.home, f.away]
        others = effects.unpack(p, roll, self.learned)
        mean, variance = effect_on(others, design.slot, f.day[:, None])
        mean *= design.loading
        return self._rates(
            design.scale * lead + mean[:, design.in_gap].sum(axis=1),
            mean[:, ~design.in_gap].sum(axis=1),
            doubt + home_drift + away_drift + variance[:, design.rated & design.in_gap].sum(axis=1),
            variance[:, design.rated & ~design.in_gap].sum(axis=1),
        )

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        chosen, names = number(pl.Series(teams, dtype=pl.String), self.roll.teams)
        _, covariance, _, pace_variance = self._teams(self.roll._replace(teams=names), chosen, on)
        strength, pace = np.linalg.cholesky(covariance), np.diag(np.sqrt(pace_variance))
        return np.block([[strength, pace], [strength, -pace]])

    def ratings(self, on: date) -> pl.DataFrame:
        """Log-rate ratings, with 0 for the mean of the teams that have played lately."""
        everyone = np.arange(len(self.roll.teams))
        strength, covariance, pace, _ = self._teams(self.roll, everyone, on)
        last_played = self.record[:, 1]
        active = last_played >= last_played.max(initial=-np.inf) - _ACTIVE_DAYS
        weights = active / max(active.sum(), 1)
        strength, pace = strength - weights @ strength, pace - weights @ pace
        shared = covariance @ weights
        return rating_table(
            self.roll.teams,
            self.record,
            rating=strength,
            attack=strength + pace,
            defence=strength - pace,
            sd=np.sqrt(np.diagonal(covariance) - 2 * shared + weights @ shared),
        )

    def state(self) -> dict[str, NDArray[Any]]:
        triangle = self.strengths.covariance[np.tri(len(self.roll.teams), dtype=bool)]
        return {
            **{name: np.array(names, str) for name, names in self.roll._asdict().items()},
            **self.strengths._replace(covariance=triangle)._asdict(),
            **self.learned,
            "record": self.record,
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        roll = Roll(*(tuple(state[name].tolist()) for name in Roll._fields))
        floats = {name: state[name].astype(np.float64) for name in state if name not in Roll._fields}
        lower = np.tri(len(roll.teams), dtype=bool)
        covariance = np.empty(lower.shape)
        covariance[lower] = covariance.T[lower] = floats["covariance"]
        strengths = Strengths(*(floats.pop(name) for name in Strengths._fields))
        strengths, record = strengths._replace(covariance=covariance), floats.pop("record")
        return replace(self, roll=roll, strengths=strengths, learned=floats, record=record)

    def _strengths(self, roll: Roll) -> Strengths:
        """A copy of the strengths, with a place for each debutant of the roll."""
        if len(roll.teams) > MAX_TEAMS:
            raise FormbookError(
                f"These matches have {len(roll.teams):,} teams, and the dynamic model rates at "
                f"most {MAX_TEAMS:,} together. Split them into pools, or use the model elo."
            )
        s, known = self.strengths, len(self.roll.teams)
        new = (0, len(roll.teams) - known)
        covariance = np.diag(np.full(len(roll.teams), self.parameters.strength_variance))
        covariance[:known, :known] = s.covariance
        clock = np.pad(s.clock, new, constant_values=np.inf)
        return Strengths(np.pad(s.mean, new), covariance, np.pad(s.company, new), clock)

    def _teams(self, roll: Roll, teams: Integers, on: date) -> tuple[Floats, ...]:
        """Mean and covariance of strength, form included; then mean and variance of pace."""
        p, day, s = self.parameters, day_number(on), self._strengths(roll)
        others, slots = effects.unpack(p, roll, self.learned), effects.slots(p, roll)
        strength, drift = strength_on(p, s, teams, day)
        form, form_variance = effect_on(others, slots["form"][teams], day)
        covariance = s.covariance[np.ix_(teams, teams)] + np.diag(drift + form_variance)
        return strength + form, covariance, *effect_on(others, slots["pace"][teams], day)

    def _rates(self, gap: Floats, total: Floats, gap_var: Floats, total_var: Floats) -> Rates:
        gap, _ = saturate(self.parameters, gap)
        own, shared = total_var + gap_var, total_var - gap_var
        covariance = np.column_stack([own, shared, shared, own]).reshape(-1, 2, 2)
        return Rates(np.column_stack([total + gap, total - gap]), covariance)


def _canonical_order(results: pl.DataFrame) -> Integers:
    """An order for the rows of a date that ignores how they, and their two sides, were listed."""
    home_first = pl.col("home_team") < pl.col("away_team")
    keys = [
        pl.when(home_first).then(f"{first}_{column}").otherwise(f"{second}_{column}")
        for column in ("team", "score")
        for first, second in (("home", "away"), ("away", "home"))
    ]
    host = pl.when(~pl.col("neutral").fill_null(False)).then(home_first)
    order = pl.arg_sort_by("date", *keys, host, "tournament", "extra_time")
    return results.select(order).to_series().to_numpy().astype(np.int64)
