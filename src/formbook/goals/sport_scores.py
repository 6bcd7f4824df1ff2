"""The distribution of a score in a sport other than football.

A game has three steps: the scores of regulation time, the closing minutes of a close game, and the
overtime of a level one. Scoring rates are those of regulation time.
"""

import math
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Floats, Integers
from formbook.errors import FormbookError
from formbook.goals.scores import Link, Rates, ScoreDistribution

_FOOTBALL_GOALS, _FOOTBALL_LEVEL = 1.35, 0.2  # a side's goals, and the filter's first log rate
ON_THE_DAY = 0.6  # the deviation, from game to game, of a side's log-odds of winning a set
_REACH = 6  # standard deviations that a grid of points covers
_RANGES = {
    "typical": (0.1, 500),
    "spread": (0.05, 50),
    "correlation": (-0.9, 0.9),
    **dict.fromkeys(("equalise", "empty_net", "empty_net_at_two"), (0, 0.5)),
    "settled": (0, 1),
    "overtime_score": (0, 100),
    "overtime_margin": (1, 100),
    "first_to": (1, 20),
}


@dataclass(frozen=True)
class SportScores(ScoreDistribution):
    """Counts, or points whose square roots are normal.

    A model file whose `[scores]` has `typical` describes a sport other than football.
    """

    typical: float = _FOOTBALL_GOALS
    """A side's usual score."""
    spread: float | None = None
    """The variance of a side's points over their mean. Without it, scores are counts."""
    correlation: float = 0.0
    """The correlation of the two sides' points."""
    equalise: float = 0.0
    """The chance that a side one behind draws level at the close."""
    empty_net: float = 0.0
    """The chance that a side one behind concedes another at the close."""
    empty_net_at_two: float = 0.0
    """The same, for a side two behind."""
    settled: float = 0.0
    """The share of level games that get a winner, by `shootout_slope`."""
    overtime_score: float = 0.0
    """What the loser of such a game adds."""
    overtime_margin: float = 1.0
    """Its winner adds from 1 to this much more."""
    first_to: float | None = None
    """The sets that win a game. The rates then give only the odds of winning each set."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.spread and (self.dispersion or self.noise or self.rho):
            raise FormbookError("dispersion, noise and rho are for goals, and these are points.")
        if self.first_to and (self.spread or self.settled):
            raise FormbookError("spread and settled are not for sets, which first_to makes these.")
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise FormbookError(f"{name} is {value:g}; it must be from {low:g} to {high:g}.")

    @property
    def link(self) -> Link:
        """It makes one game tell as much of the teams as one of football does."""
        own = (self.spread or 1) * (1 - self.correlation)
        scale = math.sqrt(_FOOTBALL_GOALS * own / self.typical)
        shared = max(self.correlation, 0) * (self.spread or 0) / self.typical
        return Link(math.log(self.typical) - scale * _FOOTBALL_LEVEL, scale, 1 / own, shared)

    def require_football(self, what: str) -> None:
        raise FormbookError(f"{what} is for football, and this is another sport.")

    @property
    def has_overtime(self) -> bool:
        return self.settled > 0

    @property
    def has_draws(self) -> bool:
        return self.settled < 1 and not self.first_to

    @property
    def before_close(self) -> float:
        """The share of regulation's scoring that comes before the closing minutes."""
        variance = 2 * self.typical / self.link.precision
        one, two = (
            math.exp(-k * k / variance / 2) / math.sqrt(math.tau * variance) for k in (1, 2)
        )
        late = one * (self.equalise + self.empty_net) + two * self.empty_net_at_two
        return 1 - late / self.typical

    def grids(self, rates: Rates) -> Floats:
        grids = self.regulation(rates)
        more, margin = round(self.overtime_score), round(self.overtime_margin)
        level = np.arange(grids.shape[1])
        settled, home = self.settled * grids[:, level, level], self._overtime_wins(rates)[:, None]
        grids = np.pad(grids, ((0, 0), (0, more + margin), (0, more + margin)))
        grids[:, level, level] -= settled
        for lead in range(1, margin + 1):
            grids[:, level + more + lead, level + more] += settled * home / margin
            grids[:, level + more, level + more + lead] += settled * (1 - home) / margin
        return grids

    def regulation(self, rates: Rates) -> Floats:
        """The grids of scores before any overtime."""
        if self.first_to:
            return _race(rates, round(self.first_to))
        early = self._points(rates) if self.spread else super().grids(self._early(rates))
        grids, low = np.pad(early, ((0, 0), (0, 1), (0, 1))), np.arange(early.shape[1])
        for before, after in ((early, grids), (early.swapaxes(1, 2), grids.swapaxes(1, 2))):
            for lead, ours, theirs, chance in (
                (1, 0, 1, self.equalise),
                (1, 1, 0, self.empty_net),
                (2, 1, 0, self.empty_net_at_two),
            ):
                leader, trailer = low[lead:], low[:-lead]
                moved = chance * before[:, leader, trailer]
                after[:, leader, trailer] -= moved
                after[:, leader + ours, trailer + theirs] += moved
        return grids

    def outcomes(self, rates: Rates) -> Floats:
        chances, home = self.in_regulation(rates), self._overtime_wins(rates)
        shares = np.column_stack([home, -np.ones(len(home)), 1 - home])
        return np.asarray(chances + self.settled * chances[:, 1:2] * shares)

    def in_regulation(self, rates: Rates) -> Floats:
        """Home win, level and away win before any overtime, as (n, 3)."""
        if not self.spread:
            return self._summed(rates, self.regulation)
        from scipy.special import ndtr

        root, sd, tie = self._roots(rates)
        gap = root @ [1, -1]
        width = np.sqrt((sd**2).sum(axis=1) - 2 * tie * sd.prod(axis=1))
        edges = np.array([[-1.5], [-0.5], [0.5], [1.5]]) / root.sum(axis=1)
        by_two, behind, level, ahead = ndtr((edges - gap) / width)
        away = behind - self.equalise * (behind - by_two)
        home = 1 - level - self.equalise * (ahead - level)
        return np.column_stack([home, np.maximum(1 - home - away, 0), away])

    def judge(self, rates: Rates, home: Integers, away: Integers) -> tuple[Floats, Floats]:
        """Grids of points are large, so their exact score's chance is taken from its density."""
        if not self.spread:
            return super().judge(rates, home, away)
        root, sd, tie = self._roots(rates)
        seen = np.sqrt(np.column_stack([home, away]) + 0.25)
        x, y = ((seen - root) / sd).T
        density = np.exp(-(x * x - 2 * tie * x * y + y * y) / (1 - tie**2) / 2) / math.tau
        return self.outcomes(rates), density / np.sqrt(1 - tie**2) / (2 * seen * sd).prod(axis=1)

    def _early(self, rates: Rates) -> Rates:
        return Rates(rates.mean + math.log(self.before_close), rates.covariance)

    def _overtime_wins(self, rates: Rates) -> Floats:
        return self.shootout(rates.mean @ [1, -1])

    def _roots(self, rates: Rates) -> tuple[Floats, Floats, Floats]:
        """The means (n, 2) of the scores' square roots, their deviations, and their correlation."""
        mean = self._early(rates).expected_goals()
        luck = (self.spread or 0) * np.array([[1, self.correlation], [self.correlation, 1]])
        covariance = (luck + rates.covariance * np.sqrt(mean[:, :, None] * mean[:, None])) / 4
        sd = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
        return np.sqrt(np.maximum(mean - sd**2, 0.01)), sd, covariance[:, 0, 1] / sd.prod(axis=1)

    def _points(self, rates: Rates) -> Floats:
        from scipy.special import ndtr

        root, sd, tie = self._roots(rates)
        points = np.arange(int((root + _REACH * sd).max(initial=1) ** 2) + 2)
        edges = np.append(-np.inf, np.sqrt(points + 0.5))
        grids = np.empty((len(root), len(points), len(points)))
        for grid, (x, y), (x_sd, y_sd), r in zip(grids, root, sd, tie, strict=True):
            z = (edges - x) / x_sd
            first = np.diff(ndtr(z))
            within = -np.diff(np.exp(-z * z / 2)) / math.sqrt(math.tau) / np.maximum(first, 1e-300)
            given = y + r * y_sd * np.clip(within, -_REACH, _REACH)
            second = ndtr((edges - given[:, None]) / (y_sd * math.sqrt(1 - r * r)))
            grid[:] = first[:, None] * np.diff(second)
        return np.asarray(grids / grids.sum(axis=(1, 2), keepdims=True))


def _race(rates: Rates, sets: int) -> Floats:
    """The grids of a game that ends when a side has so many sets."""
    points, weights = np.polynomial.hermite_e.hermegauss(15)
    sd = np.sqrt(rates.covariance @ [1, -1] @ [1, -1] + ON_THE_DAY**2)
    won = 1 / (1 + np.exp(rates.mean @ [-1, 1] - np.outer(points, sd)))
    grids = np.zeros((len(sd), sets + 1, sets + 1))
    for lost in range(sets):
        ways = math.comb(sets - 1 + lost, lost) * weights / weights.sum()
        grids[:, sets, lost] = ways @ (won**sets * (1 - won) ** lost)
        grids[:, lost, sets] = ways @ (won**lost * (1 - won) ** sets)
    return grids
