"""Update the ratings on each simulated path from that path's own results.

It is a Kalman filter over the errors of `Drifting.errors_over`. A score's weight is taken at the
forecast's rate, so all paths share one covariance and one set of gains, and differ in their means.
"""

import numpy as np

from formbook.arrays import Floats, Indices, Singles
from formbook.compiled import kernel
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.leagues.motivation import cumulative_chances

_REACH, _STEPS = 2.0, 20
"""Chances are tabulated for leads, in the gap between the log rates, from -_REACH to _REACH."""


class PathFilter:
    """Beliefs are (cells, paths), with a cell for each period's attack and defence of each club."""

    def __init__(
        self,
        errors: Floats,
        periods: Indices,
        sides: Indices,
        rates: Rates,
        scores: ScoreDistribution,
    ) -> None:
        clubs = errors.shape[1] // 2
        self._attack = 2 * clubs * periods[:, None] + sides
        self._defence = self._attack[:, ::-1] + clubs
        self._errors, self._rates, self._scores = errors.reshape(-1, errors.shape[2]), rates, scores
        self._gains = np.zeros((len(sides), 2, len(self._errors)), np.float32)
        self._expected = np.zeros((len(sides), 2), np.float32)
        leads = np.linspace(-_REACH, _REACH, _STEPS + 1)[:, None] * [0.5, -0.5]
        tilted = (rates._replace(mean=rates.mean + lead) for lead in leads)
        self._chances = np.stack([cumulative_chances(scores, each) for each in tilted], axis=2)

    def plan(self, order: Indices, shares: Floats) -> "PathFilter":
        """Work out the gains of matches in this order, each played on its share of the paths."""
        covariance = np.einsum("ik,jk->ij", self._errors, self._errors)
        shapes = filter(None, (self._scores.dispersion, self._scores.noise))
        excess = sum(1 / shape for shape in shapes)
        for match in order:
            for side in range(2):
                attack, defence = self._attack[match, side], self._defence[match, side]
                shared = covariance[attack] - covariance[defence]
                doubt = shared[attack] - shared[defence]
                rate = np.exp(self._rates.mean[match, side] + doubt / 2)
                gain = shared / (doubt + 1 / rate + excess)
                covariance -= np.outer(shares[match] * gain, shared)
                self._gains[match, side], self._expected[match, side] = gain / rate, rate
        return self

    def start(self, paths: int) -> Singles:
        return np.zeros((len(self._errors), paths), np.float32)

    def learn(self, beliefs: Singles, match: int, goals: Singles, exposure: Singles) -> None:
        """Absorb goals (2, paths). `exposure` multiplies the rates: a known effect is no strength.

        Both are 0 on a path that does not play the match.
        """
        for side in range(2):
            error = beliefs[self._attack[match, side]] - beliefs[self._defence[match, side]]
            expected = self._expected[match, side] * exposure[side] * np.exp(error)
            _move(beliefs, self._gains[match, side], goals[side] - expected)

    def chances(self, beliefs: Singles, matches: Indices) -> Singles:
        """Each path's `cumulative_chances`, as (matches, 2, paths)."""
        found = np.empty((len(matches), 2, beliefs.shape[1]), np.float32)
        _look_up(
            beliefs, self._attack[matches], self._defence[matches], self._chances[matches], found
        )
        return found


@kernel
def _move(beliefs: Singles, gain: Singles, surprise: Singles) -> None:
    for cell in range(len(gain)):
        belief, weight = beliefs[cell], gain[cell]
        for path in range(len(surprise)):
            belief[path] += weight * surprise[path]


@kernel
def _look_up(
    beliefs: Singles, attack: Indices, defence: Indices, table: Singles, found: Singles
) -> None:
    for match in range(len(table)):
        for path in range(beliefs.shape[1]):
            home = beliefs[attack[match, 0], path] - beliefs[defence[match, 0], path]
            away = beliefs[attack[match, 1], path] - beliefs[defence[match, 1], path]
            place = (home - away + _REACH) * (_STEPS / (2 * _REACH))
            place = min(max(place, 0.0), _STEPS - 1e-6)
            step = int(place)
            for k in range(2):
                low, high = table[match, k, step], table[match, k, step + 1]
                found[match, k, path] = low + (place - step) * (high - low)
