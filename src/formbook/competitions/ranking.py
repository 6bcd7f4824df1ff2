"""The ranking engine: a list of tiebreak rules, applied to many outcomes at once.

A team's `rank` is the number of rivals ahead of it, so teams are level while their ranks are
equal, and each rule can only split such a set. The last axis of every array runs over paths; a
real table is the case of one path.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Indices, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.tiebreaks import HEAD_TO_HEAD, Weights
from formbook.compiled import kernel
from formbook.goals.scores import OVERTIME

UNPLAYED = -1
"""The goals of a match that is left out on a path."""

_SCORE = OVERTIME - 1  # the bits of a score


@dataclass
class Record:
    """The scores of a set of matches among `teams` teams, and the records carried into it."""

    teams: int
    sides: Indices  # (matches, 2)
    goals: Shorts  # (matches, 2, paths)
    points: Weights
    earlier: tuple["Record", ...] = ()
    among: Shorts | None = None  # only matches whose sides are equal in this count
    _totals: dict[str, Shorts] = field(default_factory=dict, init=False)

    def count(self, figure: str, among: Shorts | None = None) -> Shorts:
        """A figure as (teams, paths), from the matches whose sides are equal in `among`."""
        if among is None and figure in self._totals:
            return self._totals[figure]
        chosen = self.among if among is None else among
        totals = self._sum(tiebreaks.counts(self.points)[figure], chosen)
        for record in self.earlier:
            totals += record.count(figure, chosen)
        if among is None:
            self._totals[figure] = totals
        return totals

    def weighted(self, weights: Weights, among: Shorts | None = None) -> Shorts:
        """As `count`, for any weights."""
        chosen = self.among if among is None else among
        earlier = (record.weighted(weights, chosen) for record in self.earlier)
        return sum(earlier, self._sum((weights, weights), chosen))

    def of_opponents(self, figures: Shorts) -> Shorts:
        """For each team, the sum of its opponents' figures over the matches played."""
        totals = np.zeros_like(figures)
        _sum_opponents(self.sides, self.goals, figures, totals)
        return totals

    def _sum(self, weights: tuple[Weights, Weights], among: Shorts | None) -> Shorts:
        totals = np.zeros((self.teams, self.goals.shape[2]), np.int16)
        chosen = totals[:0] if among is None else among
        _count(self.sides, self.goals, np.array(weights, np.int16), chosen, totals)
        return totals


Figure = Callable[[str, "Ranking"], Shorts | None]
"""Every row's figure under a rule, or None where the rule has nothing to say.

For a head-to-head rule it counts the matches among rows that are equal in `mini_table`.
"""


class Ranking:
    """Rows to be put in order, each against its `rivals` only."""

    def __init__(self, rivals: Indices, shape: tuple[int, ...]) -> None:
        self.rivals = rivals
        self.rank = self.level_on_points = self.mini_table = np.zeros(shape, np.int16)
        self._ties = len(rivals) * shape[1]
        self._level = rivals  # the pairs that are still level on some path

    def settle(self, rules: Sequence[str], figure: Figure) -> Shorts:
        for _ in self.steps(rules, figure):
            pass
        return self.rank

    def steps(self, rules: Sequence[str], figure: Figure) -> Iterator[str]:
        """Apply the rules, and then lots, until nobody is level. Yields each rule once applied."""
        mutual: list[str] = []
        for previous, rule in pairwise(chain([""], rules, repeat(tiebreaks.LOTS))):
            if not self._ties:
                return
            if rule in tiebreaks.REPEATS:
                yield from self._reapply(mutual, figure, rule == tiebreaks.REAPPLY_TO_PAIRS)
                continue
            if rule.startswith(HEAD_TO_HEAD):
                # A run of head-to-head rules reads one mini-table, fixed when the run begins.
                if not previous.startswith(HEAD_TO_HEAD):
                    self.mini_table, mutual = self.rank, []
                mutual.append(rule)
            self._apply(figure(rule, self))
            if rule == "points":
                self.level_on_points = self.rank
            yield rule

    def level_with(self, flags: Shorts | None = None, rank: Shorts | None = None) -> Shorts:
        """For each row, how many rivals are level with it (and have their flag set)."""
        found = np.zeros_like(self.rank)
        flags = np.ones_like(found) if flags is None else flags
        _level_with(self.rivals, self.rank if rank is None else rank, flags, found)
        return found

    def unless_any(self, figures: Shorts, flags: Shorts, rank: Shorts | None = None) -> Shorts:
        """The figures, made equal in each level set of which some row is flagged."""
        return figures * (flags + self.level_with(flags, rank) == 0)

    def _reapply(self, mutual: list[str], figure: Figure, pairs_only: bool) -> Iterator[str]:
        before = None
        while self._ties not in (0, before):
            before, self.mini_table = self._ties, self.rank
            eligible = self.level_with() == 1 if pairs_only else None
            for rule in mutual:
                figures = figure(rule, self)
                self._apply(figures if eligible is None or figures is None else figures * eligible)
                yield f"{rule}_reapplied"

    def _apply(self, figures: Shorts | None) -> None:
        if figures is not None:
            level, self.rank = self.rank, self.rank.copy()
            ties = np.empty(len(self._level), np.intp)
            _split(self._level, level, figures, self.rank, ties)
            self._ties, self._level = int(ties.sum()), self._level[ties > 0]


def rivals(groups: Sequence[Sequence[int]]) -> Indices:
    """Every pair of rows that share a group."""
    pairs = [pair for group in groups for pair in combinations(group, 2)]
    return np.array(pairs, np.intp).reshape(-1, 2)


def invert(rank: Shorts, first: Indices | None = None) -> Shorts:
    """The row in each place. A row's places are counted from its entry in `first`."""
    first = np.zeros(len(rank), np.intp) if first is None else first
    order = np.empty_like(rank)
    _scatter(rank, first, order)
    return order


def spread(figures: NDArray[Any], rows: Shorts, base: NDArray[Any]) -> Shorts:
    """The inverse of `pick`: a copy of `base` with figures[k, path] at [rows[k, path], path]."""
    result = np.array(np.broadcast_to(base, (len(base), rows.shape[1])), np.int16, order="C")
    np.put_along_axis(result, rows, figures, axis=0)
    return result


def pick(figures: Shorts, rows: Shorts) -> Shorts:
    """figures[rows[k, path], path]"""
    picked = np.empty_like(rows)
    _gather(figures, rows, picked)
    return picked


@kernel
def _count(sides: Indices, goals: Shorts, weights: Shorts, among: Shorts, totals: Shorts) -> None:
    for match in range(len(sides)):
        for side in range(2):
            team, other = sides[match, side], sides[match, 1 - side]
            total, ours, theirs = totals[team], goals[match, side], goals[match, 1 - side]
            w = weights[side]
            win, draw, loss, scored, conceded = w[0], w[1], w[2], w[3], w[4]
            late_win, late_loss, close, within = w[5], w[6], w[7], w[8]
            mine, yours = (among[team], among[other]) if len(among) else (ours, ours)
            for path in range(len(total)):
                x, y = np.int16(ours[path] & _SCORE), np.int16(theirs[path] & _SCORE)
                worth = (win if x > y else draw if x == y else loss) + scored * x + conceded * y
                counted = (mine[path] == yours[path]) & (ours[path] != UNPLAYED)
                total[path] += np.int16(worth) if counted else np.int16(0)
            for path in range(len(total) if late_win or late_loss or close else 0):
                x, y = ours[path], theirs[path]
                worth = (x >= OVERTIME) * (late_win if x > y else late_loss if x < y else 0)
                worth += close * ((x < y) & (y - x <= within))
                total[path] += np.int16(worth * (mine[path] == yours[path]))


@kernel
def _sum_opponents(sides: Indices, goals: Shorts, figures: Shorts, totals: Shorts) -> None:
    for match in range(len(sides)):
        for side in range(2):
            total, theirs = totals[sides[match, side]], figures[sides[match, 1 - side]]
            for path in range(len(total)):
                total[path] += np.int16(theirs[path] * (goals[match, 0, path] != UNPLAYED))


@kernel
def _split(rivals: Indices, level: Shorts, figures: Shorts, rank: Shorts, ties: Indices) -> None:
    """Move each row below the level rivals with a better figure, and count each pair's ties."""
    for pair in range(len(rivals)):
        a, b = rivals[pair, 0], rivals[pair, 1]
        left = np.int32(0)
        for path in range(rank.shape[1]):
            same, x, y = level[a, path] == level[b, path], figures[a, path], figures[b, path]
            rank[a, path] += same & (x < y)
            rank[b, path] += same & (x > y)
            left = np.int32(left + (same & (x == y)))
        ties[pair] = left


@kernel
def _level_with(rivals: Indices, rank: Shorts, flags: Shorts, found: Shorts) -> None:
    for pair in range(len(rivals)):
        a, b = rivals[pair, 0], rivals[pair, 1]
        for path in range(rank.shape[1]):
            same = rank[a, path] == rank[b, path]
            found[a, path] += same & (flags[b, path] != 0)
            found[b, path] += same & (flags[a, path] != 0)


@kernel
def _scatter(rank: Shorts, first: Indices, order: Shorts) -> None:
    for row in range(len(rank)):
        places = order[first[row] :]
        for path in range(rank.shape[1]):
            places[np.uint16(rank[row, path]), path] = row


@kernel
def _gather(figures: Shorts, rows: Shorts, picked: Shorts) -> None:
    for row in range(len(rows)):
        for path in range(rows.shape[1]):
            picked[row, path] = figures[np.uint16(rows[row, path]), path]


@kernel
def histogram(cells: Indices, first: Shorts, second: Shorts, paths: int, counts: Shorts) -> None:
    """For each cell (k, a, b), count the pairs that rows a and b hold into counts[k]."""
    for cell in range(len(cells)):
        table, a, b = counts[cells[cell, 0]], first[cells[cell, 1]], second[cells[cell, 2]]
        for path in range(paths):
            table[np.uint16(a[path]), np.uint16(b[path])] += 1
