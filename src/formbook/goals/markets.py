"""Outcome, total, handicap and knockout chances from the distribution of scores."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from formbook.arrays import Floats, Integers
from formbook.errors import FormbookError
from formbook.goals.scores import Rates, ScoreDistribution, outcome_chances
from formbook.goals.sport_scores import SportScores

TOTALS = (0.5, 1.5, 2.5, 3.5, 4.5)


class Settlement(NamedTuple):
    """The expected shares of a stake that are won, returned and lost."""

    win: float
    push: float
    lose: float

    @property
    def fair_odds(self) -> float | None:
        return fair_odds(self.win / (self.win + self.lose)) if self.win else None


def fair_odds(chance: float) -> float | None:
    """Decimal odds with no margin."""
    return 1 / chance if chance > 0 else None


@dataclass(frozen=True, eq=False)
class Count:
    """The distribution of a margin or a total of goals, in each of n matches."""

    chances: Floats  # (n, k)
    lowest: int  # the value of the first column

    @classmethod
    def totals(cls, grids: Floats) -> Self:
        """From grids of scores, as (n, g, g)."""
        size = grids.shape[1]
        chances = np.zeros((2 * size - 1, len(grids)))
        for goals, row in enumerate(grids.transpose(1, 2, 0)):
            chances[goals : goals + size] += row
        return cls(chances.T, 0)

    @classmethod
    def margins(cls, grids: Floats) -> Self:
        """The home side's goals less the away side's."""
        return cls(cls.totals(grids[:, :, ::-1]).chances, 1 - grids.shape[1])

    def against(self, lines: Floats | float) -> Floats:
        """The shares of a stake on "more than the line" that win, return and lose, as (3, n).

        A quarter line splits the stake between the lines on either side.
        """
        quarter = 0.25 * (lines * 2 % 1 > 0)
        return (self.split(lines - quarter) + self.split(lines + quarter)) / 2

    def split(self, lines: Floats | float) -> Floats:
        """The chances of more than the line, of just that, and of less, as (3, n)."""
        more, less = self._tails
        start, stop = (
            np.minimum(np.maximum(edge - self.lowest, 0), len(less) - 1).astype(np.int64)
            for edge in (np.ceil(lines), np.floor(lines) + 1)
        )
        rows = np.arange(len(self.chances)) if start.ndim else slice(None)
        exact = (stop > start) * self.chances[rows, np.minimum(start, len(less) - 2)]
        return np.array([more[stop, rows], exact, less[start, rows]])

    def even_lines(self) -> Floats:
        """The multiple of 0.25 at which a bet's fair odds are nearest to evens."""
        median = self.lowest + (self._tails[1][1:] < 0.5).sum(axis=0)
        offsets = np.array([0, -0.25, 0.25, -0.5, 0.5])
        over, level, under = self.split(median)
        # Away from the median, part of its chance is won or lost instead of returned.
        win = over + np.outer(np.maximum(-2 * offsets, 0), level)
        lose = under + np.outer(np.maximum(2 * offsets, 0), level)
        with np.errstate(invalid="ignore"):
            return median + offsets[np.argmin(np.abs(win - lose) / (win + lose), axis=0)]

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        """Row k of each: the chance of column k or a later one, and of an earlier one."""
        more, less = np.zeros((2, self.chances.shape[1] + 1, len(self.chances)))
        for k, column in enumerate(self.chances.T):  # several times as fast as `cumsum`
            np.add(less[k], column, out=less[k + 1])
            np.add(more[-1 - k], self.chances[:, -1 - k], out=more[-2 - k])
        return more, less


def mixed_grids(parts: Sequence[tuple[float, Floats]]) -> Floats:
    """The weighted sum of several models' grids, each (n, g, g) with a g of its own."""
    if len(parts) == 1:
        return parts[0][1]
    size = max(grids.shape[1] for _, grids in parts)
    mixed = np.zeros((len(parts[0][1]), size, size))
    for weight, grids in parts:
        mixed[:, : grids.shape[1], : grids.shape[1]] += weight * grids
    return mixed


def both_score(grids: Floats) -> Floats:
    return grids[:, 1:, 1:].sum(axis=(1, 2))


class TipRule(NamedTuple):
    """A tipping game's points for the exact score, the goal difference and the result alone."""

    exact: float
    difference: float
    result: float
    draw: float  # for a draw that was tipped with another score

    @classmethod
    def of(cls, points: str | Sequence[float]) -> Self:
        """From "4-3-2" or (4, 3, 2). A draw's points are the result's, unless they come fourth."""
        try:
            parts = re.split(r"[-,/ ]+", points.strip()) if isinstance(points, str) else points
            exact, difference, result, *draw = map(float, parts)
            rule = cls(exact, difference, result, *(draw or [result]))
            if math.inf > exact >= difference >= result >= 0 <= rule.draw <= exact > 0:
                return rule
        except (TypeError, ValueError):
            pass
        raise FormbookError(
            f'--tip "{points}": give the points for the exact score, the goal difference and the '
            "result, highest first, as in 4-3-2."
        )

    def best(self, grids: Floats, margins: Count) -> tuple[Integers, Integers, Floats]:
        """The home and away goals that earn most in expectation, and those points."""
        size = grids.shape[1]
        margin = np.subtract.outer(np.arange(size), np.arange(size)).ravel()
        near = np.where(margin == 0, self.draw, self.difference)
        points = (
            (self.exact - near) * grids.reshape(len(grids), -1)
            + (near - self.result) * margins.chances[:, margin - margins.lowest]
            + self.result * margins.split(0).T[:, 1 - np.sign(margin)]
        )
        home, away = np.divmod(points.argmax(axis=1), size)
        return home, away, points.max(axis=1)


def through_chances(scores: ScoreDistribution, log_rates: Floats, extra_time: float) -> Floats:
    """The first side's chance of winning a tie, at each pair of known log rates."""
    chance = scores.shootout(log_rates[:, 0] - log_rates[:, 1])
    for share in filter(None, (extra_time, 1)):
        win, draw, _ = scores.outcomes(Rates.certain(log_rates + np.log(share))).T
        chance = win + draw * chance
    return chance


@dataclass(frozen=True, eq=False)
class Markets:
    """All are for 90 minutes, except `through`. In other sports they include overtime."""

    rates: Rates
    scores: ScoreDistribution
    extra_time_share: float  # of the 90-minute rates; 0 goes straight to a shoot-out
    # An ensemble's members with their weights. Its own rates and scores are then only a summary.
    mixture: Sequence[tuple[float, "Markets"]] = field(default=(), kw_only=True)

    @cached_property
    def grid(self) -> Floats:
        """The chance of each score, indexed [home goals, away goals]."""
        if self.mixture:
            return mixed_grids([(weight, part.grid[None]) for weight, part in self.mixture])[0]
        return np.asarray(self.scores.grids(self.rates)[0])

    @property
    def p_home(self) -> float:
        """The chance that the first team wins."""
        return self.handicap(0).win

    @property
    def p_draw(self) -> float:
        """The chance of a draw."""
        return self.handicap(0).push

    @property
    def p_away(self) -> float:
        """The chance that the second team wins."""
        return self.handicap(0).lose

    @property
    def expected_goals(self) -> tuple[float, float]:
        """The mean goals of each side."""
        parts = self.mixture or [(1.0, self)]
        home, away = np.sum([w * part.rates.expected_goals()[0] for w, part in parts], axis=0)
        return float(home), float(away)

    @property
    def in_regulation(self) -> tuple[float, float, float]:
        """Home win, level and away win before any overtime."""
        if not isinstance(self.scores, SportScores):
            return self.p_home, self.p_draw, self.p_away
        home, level, away = outcome_chances(self.scores.regulation(self.rates))[0].tolist()
        return home, level, away

    @property
    def both_to_score(self) -> float:
        """The chance that both sides score."""
        return float(both_score(self.grid[None])[0])

    def score(self, home: int, away: int) -> float:
        """The chance of this exact score."""
        inside = min(home, away) >= 0 and max(home, away) < len(self.grid)
        return float(self.grid[home, away]) if inside else 0.0

    def likeliest_scores(self, count: int = 6) -> list[tuple[int, int, float]]:
        """The likeliest scores, each as home goals, away goals and its chance."""
        cells = np.argsort(-self.grid, axis=None, kind="stable")[:count]
        scores = (divmod(int(cell), len(self.grid)) for cell in cells)
        return [(home, away, self.score(home, away)) for home, away in scores]

    def over(self, line: float) -> float:
        """The chance of more goals in all than `line`."""
        return float(self._totals.split(line)[0, 0])

    def under(self, line: float) -> float:
        """The chance of fewer goals in all than `line`."""
        return float(self._totals.split(line)[2, 0])

    def handicap(self, line: float) -> Settlement:
        """The `win`, `push`, `lose` and `fair_odds` of the home side with `line` goals added.

        A quarter line splits the stake in two.
        """
        if line * 4 % 1:
            raise FormbookError(f"An Asian handicap is a multiple of 0.25, and {line} is not.")
        return Settlement(*self._margins.against(-line)[:, 0].tolist())

    @property
    def fair_handicap(self) -> float:
        """The home side's line at which the two sides are nearest to even."""
        return 0.0 - float(self._margins.even_lines()[0])

    def tip(self, points: str | Sequence[float]) -> tuple[int, int, float]:
        """The score that earns most under a rule such as "4-3-2", and its expected points."""
        home, away, expected = TipRule.of(points).best(self.grid[None], self._margins)
        return int(home[0]), int(away[0]), float(expected[0])

    @cached_property
    def through(self) -> float:
        """The home side's chance in a knockout: 90 minutes, then extra time, then a shoot-out.

        The three share their rating errors, so they are combined before those are averaged out.
        """
        return self._through()

    def _through(self) -> float:
        if self.mixture:
            return sum(weight * part.through for weight, part in self.mixture)
        home, away, weights = self.rates.nodes()
        means = np.column_stack([np.broadcast_to(home, away.shape).ravel(), away.ravel()])
        chance = through_chances(self.scores, means, self.extra_time_share)
        return float(np.outer(weights, weights).ravel() @ chance)

    @cached_property
    def _margins(self) -> Count:
        return Count.margins(self.grid[None])

    @cached_property
    def _totals(self) -> Count:
        return Count.totals(self.grid[None])
