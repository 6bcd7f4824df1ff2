"""Outcome, total, handicap and knockout chances from one match's distribution of scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats
from formbook.errors import FormbookError
from formbook.goals.scores import Rates, ScoreDistribution


class Settlement(NamedTuple):
    """The expected shares of a stake that are won, returned and lost."""

    win: float
    push: float
    lose: float

    @property
    def fair_odds(self) -> float | None:
        return fair_odds(self.win / (self.win + self.lose))


def fair_odds(chance: float) -> float | None:
    """Decimal odds with no margin."""
    return 1 / chance if chance > 0 else None


def through_chances(scores: ScoreDistribution, log_rates: Floats, extra_time: float) -> Floats:
    """The first side's chance of winning a tie, at each pair of known log rates."""
    chance = scores.shootout(log_rates[:, 0] - log_rates[:, 1])
    for share in filter(None, (extra_time, 1)):
        win, draw, _ = scores.outcomes(Rates.certain(log_rates + np.log(share))).T
        chance = win + draw * chance
    return chance


@dataclass(frozen=True, eq=False)
class Markets:
    """All are for 90 minutes, except `through`."""

    rates: Rates
    scores: ScoreDistribution
    extra_time_share: float  # of the 90-minute rates; 0 goes straight to a shoot-out
    # An ensemble's members with their weights. Its own rates and scores are then only a summary.
    mixture: Sequence[tuple[float, "Markets"]] = field(default=(), kw_only=True)

    @cached_property
    def grid(self) -> Floats:
        """The chance of each score, indexed [home goals, away goals]."""
        if self.mixture:
            size = max(len(part.grid) for _, part in self.mixture)
            return np.sum([w * np.pad(p.grid, (0, size - len(p.grid))) for w, p in self.mixture], 0)
        return np.asarray(self.scores.grids(self.rates)[0])

    @property
    def p_home(self) -> float:
        return self.handicap(0).win

    @property
    def p_draw(self) -> float:
        return self.handicap(0).push

    @property
    def p_away(self) -> float:
        return self.handicap(0).lose

    @property
    def expected_goals(self) -> tuple[float, float]:
        parts = self.mixture or [(1.0, self)]
        home, away = np.sum([w * part.rates.expected_goals()[0] for w, part in parts], axis=0)
        return float(home), float(away)

    @property
    def both_to_score(self) -> float:
        return float(self.grid[1:, 1:].sum())

    def score(self, home: int, away: int) -> float:
        inside = min(home, away) >= 0 and max(home, away) < len(self.grid)
        return float(self.grid[home, away]) if inside else 0.0

    def likeliest_scores(self, count: int = 6) -> list[tuple[int, int, float]]:
        cells = np.argsort(-self.grid, axis=None, kind="stable")[:count]
        scores = (divmod(int(cell), len(self.grid)) for cell in cells)
        return [(home, away, self.score(home, away)) for home, away in scores]

    def over(self, line: float) -> float:
        return float(self.grid[self._goals(+1) > line].sum())

    def under(self, line: float) -> float:
        return float(self.grid[self._goals(+1) < line].sum())

    def handicap(self, line: float) -> Settlement:
        """The home side with `line` goals added. A quarter line splits the stake in two."""
        if line * 4 % 1:
            raise FormbookError(f"An Asian handicap is a multiple of 0.25, and {line} is not.")
        halves = (line - 0.25, line + 0.25) if line * 2 % 1 else (line,)
        signs = [np.sign(self._goals(-1) + half) for half in halves]
        shares = [np.mean([self.grid[sign == s].sum() for sign in signs]) for s in (1, 0, -1)]
        return Settlement(*map(float, shares))

    @cached_property
    def through(self) -> float:
        """The home side's chance in a knockout: 90 minutes, then extra time, then a shoot-out.

        The three share their rating errors, so they are combined before those are averaged out.
        """
        if self.mixture:
            return sum(weight * part.through for weight, part in self.mixture)
        home, away, weights = self.rates.nodes()
        means = np.column_stack([np.broadcast_to(home, away.shape).ravel(), away.ravel()])
        chance = through_chances(self.scores, means, self.extra_time_share)
        return float(np.outer(weights, weights).ravel() @ chance)

    def _goals(self, sign: int) -> Floats:
        """Each cell's total (+1) or home margin (-1)."""
        goals = np.arange(len(self.grid), dtype=np.float64)
        return np.add.outer(goals, sign * goals)
