"""The default match model: team strengths that drift, tracked with their joint covariance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.errors import FormbookError
from formbook.goals import belief, effects, paths, travel
from formbook.goals.belief import Strengths, effect_on, strength_on
from formbook.goals.fixtures import (
    YEAR,
    Fixtures,
    Integers,
    Roll,
    appearances,
    canonical_order,
    day_number,
    encode,
    goals,
    number,
    rating_table,
)
from formbook.goals.model import describe
from formbook.goals.parameters import Parameters
from formbook.goals.scores import Floats, Rates, ScoreDistribution

MAX_TEAMS = 4000
_ACTIVE_DAYS = 4 * YEAR
_SYMMETRIC = ("covariance", "circles")


def _nobody() -> Strengths:
    none = np.zeros(0)
    return Strengths(none, np.zeros((0, 0)), none, none, np.zeros(1), np.full(1, np.inf))


@dataclass(frozen=True, eq=False)
class Dynamic:
    """A Bayesian filter over results, described in docs/models.md. It implements `Model`."""

    name: ClassVar[str] = "dynamic"

    parameters: Parameters
    scores: ScoreDistribution
    roll: Roll = field(default_factory=Roll, repr=False)
    strengths: Strengths = field(default_factory=_nobody, repr=False)
    learned: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    circles: Floats = field(default_factory=lambda: np.zeros((0, 0)), repr=False)
    record: Floats = field(default_factory=lambda: np.zeros((0, 2)), repr=False)

    @property
    def configuration(self) -> dict[str, Any]:
        return describe(self.name, self.parameters, self.scores)

    def absorb(self, results: pl.DataFrame) -> tuple[Self, Rates]:
        p, order = self.parameters, canonical_order(results)
        results = results[order]
        fixtures, roll = encode(results, self.roll)
        strengths, circles = self._strengths(roll), self._circles(roll)
        others, journey = effects.unpack(p, roll, self.learned), np.zeros(results.height)

        from formbook.goals import filtering  # Numba is slow to import, and only learning needs it

        filtering.journeys(circles, fixtures, journey)
        design, known = effects.design(p, roll, fixtures, journey), len(self.roll.teams)
        forecasts = filtering.run(p, fixtures, goals(results), design, strengths, others, known)
        model = replace(
            self,
            roll=roll,
            strengths=strengths,
            learned=effects.pack(p, roll, others),
            circles=circles,
            record=appearances(fixtures, self.record, len(roll.teams)),
        )
        return model, self._rates(*forecasts[np.argsort(order)].T)

    def rates(self, fixtures: pl.DataFrame) -> Rates:
        p = self.parameters
        f, roll = encode(fixtures, self.roll)
        s = self._strengths(roll)
        design = effects.design(p, roll, f, travel.journeys(self._circles(roll), f))
        home, home_gained = self._side(s, f, f.home, f.away)
        away, away_gained = self._side(s, f, f.away, f.home)
        gap, total = belief.meeting(p, s, home, away, design.scale, f.at_home)
        own = np.diagonal(s.covariance)
        doubt = own[f.home] + own[f.away] - 2 * s.covariance[f.home, f.away]
        others = effects.unpack(p, roll, self.learned)
        mean, variance = effect_on(others, design.slot, f.day[:, None])
        mean, variance = mean * design.loading, variance * design.rated
        return self._rates(
            gap + design.offset + mean[:, design.in_gap].sum(axis=1),
            total + mean[:, ~design.in_gap].sum(axis=1),
            doubt + home_gained + away_gained + variance[:, design.in_gap].sum(axis=1),
            variance[:, ~design.in_gap].sum(axis=1),
        )

    def errors(self, teams: Sequence[str], on: date) -> Floats:
        chosen, names = number(pl.Series(teams, dtype=pl.String), self.roll.teams)
        _, covariance, _, pace_variance = self._teams(self.roll._replace(teams=names), chosen, on)
        strength, pace = paths.cholesky(covariance), np.diag(np.sqrt(pace_variance))
        return np.block([[strength, pace], [strength, -pace]])

    def errors_over(self, teams: Sequence[str], days: Sequence[date]) -> Floats:
        chosen, names = number(pl.Series(teams, dtype=pl.String), self.roll.teams)
        p, roll = self.parameters, self.roll._replace(teams=names)
        s, on = self._strengths(roll), np.array([day_number(day) for day in days])
        others, slots = effects.unpack(p, roll, self.learned), effects.slots(p, roll)

        def fading(name: str) -> Floats:
            variance = effect_on(others, slots[name][chosen, None], on)[1]
            return paths.across_days(variance, on / YEAR, effects.laws(p)[name].lifetime)

        gained = strength_on(p, s, chosen[:, None], on)[1]
        gained[chosen >= len(self.roll.teams)] = belief.debut(p, s, on)[1]
        form, pace = (sum(map(fading, names)) for names in (effects.FORM, effects.PACE))
        drift = paths.across_days(gained, on / YEAR)
        return paths.factor(s.covariance[np.ix_(chosen, chosen)], drift + form, np.asarray(pace))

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
        names = {key: np.array(value, str) for key, value in self.roll._asdict().items()}
        floats = {**self.strengths._asdict(), "circles": self.circles, "record": self.record}
        lower = np.tri(len(self.roll.teams), dtype=bool)
        return {**names, **floats, **self.learned, **{k: floats[k][lower] for k in _SYMMETRIC}}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> Self:
        roll = Roll(*(tuple(state[key].tolist()) for key in Roll._fields))

        def read(key: str) -> Floats:
            array = state[key].astype(np.float64)
            return _symmetric(array, len(roll.teams)) if key in _SYMMETRIC else array

        return replace(
            self,
            roll=roll,
            strengths=Strengths(*map(read, Strengths._fields)),
            learned={key: read(key) for key in effects.laws(self.parameters) if key in state},
            circles=read("circles"),
            record=read("record"),
        )

    def _strengths(self, roll: Roll) -> Strengths:
        """A copy of the strengths, with an empty place for each debutant of the roll."""
        if len(roll.teams) > MAX_TEAMS:
            raise FormbookError(
                f"These matches have {len(roll.teams):,} teams, and the dynamic model rates at "
                f"most {MAX_TEAMS:,} together. Split them into pools, or use the model elo."
            )
        s, new = self.strengths, (0, len(roll.teams) - len(self.roll.teams))
        return Strengths(
            mean=np.pad(s.mean, new),
            covariance=np.pad(s.covariance, new),
            company=np.pad(s.company, new),
            clock=np.pad(s.clock, new, constant_values=np.inf),
            par=s.par.copy(),
            founded=s.founded.copy(),
        )

    def _circles(self, roll: Roll) -> Floats:
        return np.pad(self.circles, (0, len(roll.teams) - len(self.roll.teams)))

    def _side(
        self, s: Strengths, f: Fixtures, team: Integers, opponent: Integers
    ) -> tuple[Floats, Floats]:
        """Mean strength on each match day, and the variance beyond that in `s`."""
        p, known = self.parameters, len(self.roll.teams)
        mean, gained = strength_on(p, s, team, f.day)
        beside = belief.placing(p, strength_on(p, s, opponent, f.day)[0], s.company[opponent])
        shift, variance = belief.debut(p, s, f.day)
        first = np.where(opponent < known, beside, s.par[0]) + shift
        new = team >= known
        mean[new], gained[new] = first[new], variance[new]
        return mean, gained

    def _teams(self, roll: Roll, teams: Integers, on: date) -> tuple[Floats, ...]:
        """Mean and covariance of strength, form included; then mean and variance of pace."""
        p, day, s = self.parameters, day_number(on), self._strengths(roll)
        others, slots = effects.unpack(p, roll, self.learned), effects.slots(p, roll)
        (form, form_variance), pace = (
            np.sum([effect_on(others, slots[name][teams], day) for name in names], axis=0)
            for names in (effects.FORM, effects.PACE)
        )
        strength, gained = strength_on(p, s, teams, day)
        gained = np.where(teams < len(self.roll.teams), gained, belief.debut(p, s, day)[1])
        covariance = s.covariance[np.ix_(teams, teams)] + np.diag(gained + form_variance)
        return strength + form, covariance, *pace

    def _rates(self, gap: Floats, total: Floats, gap_var: Floats, total_var: Floats) -> Rates:
        home, away, _, _ = belief.log_rates(self.parameters, gap, total)
        own, shared = total_var + gap_var, total_var - gap_var
        covariance = np.column_stack([own, shared, shared, own]).reshape(-1, 2, 2)
        return Rates(np.column_stack([home, away]), covariance)


def _symmetric(triangle: Floats, size: int) -> Floats:
    lower, matrix = np.tri(size, dtype=bool), np.empty((size, size))
    matrix[lower] = matrix.T[lower] = triangle
    return matrix
