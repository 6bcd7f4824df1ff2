"""Regressions that learn race by race, so that no forecast rests on a later result."""

from dataclasses import dataclass, replace

import numpy as np

from formbook.arrays import Floats
from formbook.races.dynamic.field import GRID, cutoffs

_PLACES = np.array([1.0, 3, 5, 10, 20, 30])
_REDUNDANCY = 2.5  # an athlete's outcomes at those places overlap, and are not six observations
_MEMORY = 0.996  # of the evidence, from one race to the next
_LONGEST_STEP = 0.5
_ROUNDS, _SETTLED = 12, 0.2  # of the search for a mode, and the change in log odds that ends it


@dataclass
class Coefficients:
    """Row 0 is common to the sport. Each later row is one discipline's departure from it."""

    prior: Floats  # (2, feature): the precision of a common coefficient, and of a departure
    values: Floats
    evidence: Floats  # (row, feature, feature)

    @classmethod
    def unlearned(cls, common_sd: Floats, departure_sd: Floats) -> "Coefficients":
        size = len(common_sd)
        prior = np.array([common_sd, departure_sd]) ** -2.0
        return cls(prior, np.zeros((1, size)), np.zeros((1, size, size)))

    def of(self, discipline: int) -> Floats:
        return self.values[0] + self.values[discipline + 1 : discipline + 2].sum(axis=0)

    def usual(self, discipline: int, feature: int) -> tuple[float, float]:
        """The range in which a feature has been seen, where feature 0 is the constant."""
        seen = (self.evidence[row] for row in (discipline + 1, 0) if row < len(self.evidence))
        if (sums := next((each for each in seen if each[0, 0] > 0), None)) is None:
            return -np.inf, np.inf
        mean, square = sums[[0, feature], feature] / sums[0, 0]
        reach = 2 * np.sqrt(max(square - mean**2, 0))
        return mean - reach, mean + reach

    def learn(
        self, discipline: int, gradient: Floats, information: Floats, longest: float = _LONGEST_STEP
    ) -> None:
        """A Newton step for the common part, then one for the discipline on what is left."""
        if (missing := discipline + 2 - len(self.values)) > 0:
            self.values = np.pad(self.values, ((0, missing), (0, 0)))
            self.evidence = np.pad(self.evidence, ((0, missing), (0, 0), (0, 0)))
        for row, prior in zip((0, discipline + 1), self.prior, strict=True):
            self.evidence[row] = _MEMORY * self.evidence[row] + information
            step = np.linalg.solve(self.evidence[row] + np.diag(prior), gradient)
            step /= max(1.0, np.abs(step).max() / longest)
            self.values[row] += step
            gradient = gradient - information @ step


def finish_chance(features: Floats, coefficients: Floats) -> Floats:
    """Logistic, from 95% before anything is learned."""
    return 1 / (1 + np.exp(-np.clip(3 + features @ coefficients, -12, 12)))


def learn_finishing(
    model: Coefficients, discipline: int, features: Floats, ranked: Floats
) -> Floats:
    """Move to the posterior's mode. Returns each starter's log loss from before.

    A single Newton step would overshoot in a sport's first races, where the curve is far from
    straight between the prior and the truth.
    """
    start = trial = model.of(discipline)
    for _ in range(_ROUNDS):
        chance = finish_chance(features, trial)
        information = (features.T * (chance * (1 - chance))) @ features
        gradient = features.T @ (ranked - chance) + information @ (trial - start)
        moved = replace(model, values=model.values.copy(), evidence=model.evidence.copy())
        moved.learn(discipline, gradient, information, np.inf)
        step = moved.of(discipline) - trial
        if (change := np.abs(features @ step).max()) < _SETTLED:
            break
        trial = trial + step / max(1.0, change)
    model.values, model.evidence = moved.values, moved.evidence
    chance = finish_chance(features, start)
    return -np.log(np.where(ranked, chance, 1 - chance))


@dataclass(frozen=True)
class Evidence:
    """What bears on the places of some rows."""

    skill: Floats
    spread: Floats
    shifts: Floats  # (row, feature), added to the skill
    stretches: Floats  # (row, feature), added to the logarithm of the spread

    def take(self, rows: slice | np.ndarray) -> "Evidence":
        return Evidence(
            self.skill[rows], self.spread[rows], self.shifts[rows], self.stretches[rows]
        )

    def weighed(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The mean and the spread of each performance."""
        split = self.shifts.shape[1]
        stretch = np.clip(self.stretches @ coefficients[split:], -2, 2)
        return self.skill + self.shifts @ coefficients[:split], self.spread * np.exp(stretch)


class Placing:
    """An ordinal regression of finishers' places, with each race's cut-offs set by its field."""

    def __init__(self, table: Floats) -> None:
        self._table, self._density = table, -np.gradient(table, GRID)

    def learn(self, model: Coefficients, discipline: int, race: Evidence, rank: Floats) -> Floats:
        """Take one step. Returns each finisher's log loss before it, summed over the places."""
        places = _PLACES[len(rank) > _PLACES]
        mean, spread = race.weighed(model.of(discipline))
        needed = cutoffs(self._table, mean, spread, np.ones(len(rank)), places)
        z = (needed[:, None] - mean) / spread
        chance = np.clip(np.interp(z, GRID, self._table), 1e-4, 1 - 1e-4)
        density = np.interp(z, GRID, self._density) / spread + 1e-12
        reached = np.clip(places[:, None] + 1 - rank, 0, 1)
        # How each coefficient moves a performance against a cut-off, which moves with the field.
        moves = np.empty((*z.shape, len(model.prior[0])))
        moves[..., : race.shifts.shape[1]] = race.shifts
        moves[..., race.shifts.shape[1] :] = (z * spread)[..., None] * race.stretches
        moves -= (density / density.sum(axis=1, keepdims=True))[:, None] @ moves
        deviation = np.sqrt(chance * (1 - chance) * _REDUNDANCY)
        slopes = (moves * (density / deviation)[..., None]).reshape(z.size, len(model.prior[0]))
        model.learn(
            discipline, ((reached - chance) / deviation).ravel() @ slopes, slopes.T @ slopes
        )
        return -(reached * np.log(chance) + (1 - reached) * np.log1p(-chance)).sum(axis=0)
