"""The distribution of a match's score, given the two sides' scoring rates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Flags, Floats, Indices, Integers
from formbook.errors import FormbookError

MAX_RATE = 40.0
MAX_GOALS = 250
OVERTIME = 4096  # in a table's scores, added to both sides of a game that went to overtime
_MOST_POINTS = 1000.0
_TAIL = 1e-9
_BATCH = 512


class Rates(NamedTuple):
    """A normal belief about the home and away log scoring rates of n matches."""

    mean: Floats  # (n, 2)
    covariance: Floats  # (n, 2, 2)

    @classmethod
    def certain(cls, mean: Floats) -> "Rates":
        return cls(mean, np.zeros((len(mean), 2, 2)))

    @classmethod
    def from_flat(cls, flat: Floats) -> "Rates":
        return cls(flat[:, :2], flat[:, [2, 3, 3, 4]].reshape(-1, 2, 2))

    def flat(self) -> Floats:
        """The five numbers of each match: two means, then the covariance's triangle."""
        return np.hstack([self.mean, self.covariance.reshape(-1, 4)[:, [0, 1, 3]]])

    def take(self, rows: NDArray[np.integer] | Flags | list[int]) -> "Rates":
        return Rates(self.mean[rows], self.covariance[rows])

    def expected_goals(self) -> Floats:
        variance = np.diagonal(self.covariance, axis1=1, axis2=2)
        return np.minimum(np.exp(self.mean + variance / 2), _MOST_POINTS)

    def nodes(self) -> tuple[Floats, Floats, Floats]:
        """Gauss-Hermite points: home log rates (k, 1, n), away ones (k, k, n), weights (k,)."""
        points, weights = _hermite(7 if self.covariance.any() else 1)
        spread = np.sqrt(self.covariance[:, 0, 0])
        shared = self.covariance[:, 0, 1] / np.maximum(spread, 1e-12)
        own = np.sqrt(np.maximum(self.covariance[:, 1, 1] - shared**2, 0))
        first, second = points[:, None, None], points[None, :, None]
        home = self.mean[:, 0] + spread * first
        return home, self.mean[:, 1] + shared * first + own * second, weights


class Link(NamedTuple):
    """How the filter, which works in football's units, meets a sport's scores."""

    base: float = 0.0  # a log rate is base + scale * the filter's own
    scale: float = 1.0
    precision: float = 1.0  # a score counts as so many times as many goals
    shared: float = 0.0  # the variance of a game's own pace, in log rate


@cache
def _hermite(count: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.hermite_e.hermegauss(count)
    return points, weights / weights.sum()


def like_rates(rates: Rates) -> Iterator[Indices]:
    """Batches of row numbers, with like rates together so that most grids are small."""
    variance = np.diagonal(rates.covariance, axis1=1, axis2=2)
    order = np.argsort((rates.mean + 3 * np.sqrt(variance)).max(axis=1), kind="stable")
    size = _BATCH if rates.mean.max(initial=0) < np.log(MAX_RATE) else _BATCH // 16
    for start in range(0, len(order), size):
        yield order[start : start + size]


def outcome_chances(grids: Floats) -> Floats:
    """Sum grids of scores (n, g, g) into home win, draw and away win (n, 3)."""
    goals = np.arange(grids.shape[1])
    outcome = 1 - np.sign(goals[:, None] - goals).ravel()
    return np.asarray(grids.reshape(len(grids), -1) @ np.eye(3)[outcome])


@dataclass(frozen=True)
class ScoreDistribution:
    """Poisson or negative binomial goals, with the Dixon-Coles correction for low scores.

    In a model file, this is `[scores]`.
    """

    dispersion: float | None = None
    """k in variance = rate + rate² / k. Without it, goals are Poisson."""
    noise: float | None = None
    """The shape of a Gamma multiplier, with mean 1, on each side's rate."""
    rho: float = 0.0
    """It moves the mass -rho P(1) Q(1) from each of 1-0 and 0-1 to 0-0 and 1-1, but never more than
    a cell holds. For Poisson goals that is the tau of Dixon and Coles.
    """
    shootout_slope: float = 0.0
    """The log-odds of winning a shoot-out for each unit of log-rate gap."""

    def __post_init__(self) -> None:
        for name, shape in (("dispersion", self.dispersion), ("noise", self.noise)):
            if shape is not None and not 1 <= shape <= 1000:
                raise FormbookError(f"{name} is {shape}; it must be from 1 to 1000, or left out.")
        if not -1 <= self.rho <= 1:
            raise FormbookError(f"rho is {self.rho}; it must be from -1 to 1.")

    @property
    def link(self) -> Link:
        return Link()

    def require_football(self, what: str) -> None:
        """Refuse what rests on football's goals, if these are another sport's scores."""

    @property
    def has_overtime(self) -> bool:
        """Whether level games are played on to a winner, as a rule."""
        return False

    @property
    def has_draws(self) -> bool:
        return True

    @cached_property
    def multipliers(self) -> tuple[Floats, Floats]:
        """The Gamma noise as Gauss-Laguerre points and weights (Golub and Welsch's method)."""
        if self.noise is None:
            return np.ones(1), np.ones(1)
        k = np.arange(24)
        jacobi = np.diag(2 * k + self.noise) + np.diag(np.sqrt(k * (k + self.noise - 1))[1:], -1)
        points, vectors = np.linalg.eigh(jacobi)
        return points / self.noise, vectors[0] ** 2

    def grids(self, rates: Rates) -> Floats:
        """P(home goals, away goals) as (n, g, g), averaged over the rates' uncertainty.

        The size g follows the rates, so that under a billionth of the mass is cut off.
        """
        home_rates, away_rates, weights = rates.nodes()
        firsts, seconds = [], []
        low: list[tuple[Floats, Floats]] = []
        left = np.full(home_rates[:, 0].shape, 2.0)
        for p, q in zip(self._chances(home_rates), self._chances(away_rates), strict=True):
            firsts.append(p[:, 0])
            seconds.append(weights @ q)
            left -= firsts[-1]
            left -= seconds[-1]
            if len(low) < 2:
                low.append((p, q))
            elif (weights @ left).max(initial=0) < _TAIL:
                break
        home, away = np.array(firsts), np.array(seconds)
        mass = weights @ (home.sum(axis=0) * away.sum(axis=0))
        home *= weights[:, None] / mass
        # With the matches last in memory, any sum over scores runs along whole rows.
        grids: Floats = np.einsum("hkn,akn->han", home, away)

        (p0, q0), (p1, q1) = low
        moved = np.minimum(
            np.maximum(-self.rho * p1 * q1, -np.minimum(p0 * q0, p1 * q1)),
            np.minimum(p0 * q1, p1 * q0),
        )
        corner = np.multiply.outer([[1, -1], [-1, 1]], weights @ (weights @ moved) / mass)
        grids[:2, :2] = np.maximum(grids[:2, :2] + corner, 0)
        return grids.transpose(2, 0, 1)

    def outcomes(self, rates: Rates) -> Floats:
        """Home win, draw and away win, as (n, 3)."""
        return self._summed(rates, self.grids)

    def judge(self, rates: Rates, home: Integers, away: Integers) -> tuple[Floats, Floats]:
        """`outcomes`, and the chance of each of these scores."""
        chances, exact = np.empty((len(home), 3)), np.empty(len(home))
        for rows, grids in self.batches(rates):
            chances[rows] = outcome_chances(grids)
            cells = (np.minimum(goals[rows], grids.shape[1] - 1) for goals in (home, away))
            exact[rows] = grids[np.arange(len(rows)), *cells]
        return chances, exact

    def batches(self, rates: Rates) -> Iterator[tuple[Indices, Floats]]:
        """Row numbers and their grids."""
        for rows in like_rates(rates):
            yield rows, self.grids(rates.take(rows))

    def shootout(self, gap: Floats) -> Floats:
        """The chance of winning a shoot-out, given a side's lead in log scoring rate."""
        return np.reciprocal(1 + np.exp(-self.shootout_slope * gap))

    def _summed(self, rates: Rates, grids: Callable[[Rates], Floats]) -> Floats:
        chances = np.empty((len(rates.mean), 3))
        for rows in like_rates(rates):
            chances[rows] = outcome_chances(grids(rates.take(rows)))
        return chances

    def _chances(self, log_rates: Floats) -> Iterator[Floats]:
        """P(0 goals), P(1 goal), ... by the recurrence P(n + 1) = P(n) (a + b n) / (n + 1)."""
        points, weights = self.multipliers
        rate = np.minimum(np.multiply.outer(points, np.exp(log_rates)), MAX_RATE)
        if self.dispersion is None:
            chance, a, b = np.exp(-rate), rate, 0.0
        else:
            chance = (1 + rate / self.dispersion) ** -self.dispersion
            a = rate / (1 + rate / self.dispersion)
            b = 1 / self.dispersion
        for goals in range(MAX_GOALS + 1):
            yield chance[0] if self.noise is None else np.tensordot(weights, chance, 1)
            chance = chance * a
            chance *= (1 + b * goals) / (goals + 1)
