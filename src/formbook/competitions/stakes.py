"""How each outcome of a coming group match bears on its sides, counted in the one simulation."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.needs import OUTCOMES, last_rounds
from formbook.competitions.tally import histogram
from formbook.competitions.tournament import Tournament
from formbook.compiled import kernel

Bytes = NDArray[np.uint8]

EVENTS = ("finish_1st_group", "advance_groups", "champion")


class Stakes:
    """`seats` are those that count toward each event, and `sides` the teams of each match."""

    def __init__(
        self,
        cup: Tournament,
        seats: Mapping[str, Sequence[int]],
        sides: Indices,
        coming: Sequence[int],
    ) -> None:
        self._teams, self._sides, self._coming = len(cup.teams), sides, np.array(coming, np.intp)
        marks = [(seat, 1 << k) for k, event in enumerate(EVENTS) for seat in seats.get(event, ())]
        self._marks = np.array(marks, np.intp).reshape(-1, 2)
        self._rounds = list(last_rounds(cup, coming))

    def count(self, seats: Shorts, goals: Shorts, paths: int) -> tuple[Counts, Counts]:
        """Paths by (coming match, side, its win / draw / loss, all and then each event), and by
        (team, `OUTCOMES` of its group's last round, whether it goes through).
        """
        counts = np.zeros((len(self._coming), 2, 3, 1 + len(EVENTS)), np.int64)
        reached = np.zeros((self._teams, paths), np.uint8)
        if len(self._coming):
            _mark(self._marks, seats, reached)
            _count(self._coming, self._sides, goals, reached, counts)
        return counts, self._last_round(goals, reached)

    def _last_round(self, goals: Shorts, reached: Bytes) -> Counts:
        counts = np.zeros((self._teams, len(OUTCOMES), 2), np.int16)
        if self._rounds:
            codes = np.zeros((len(self._rounds), goals.shape[2]), np.int16)
            for code, last in zip(codes, self._rounds, strict=True):
                for weight, match in zip((3, 1), last.matches, strict=False):
                    code += weight * (1 - np.sign(goals[match, 0] - goals[match, 1]))
            cells = [(team, k, team) for k, last in enumerate(self._rounds) for team in last.teams]
            through = (reached >> 1 & 1).astype(np.int16)
            histogram(np.array(cells, np.intp), codes, through, reached.shape[1], counts)
        return counts.astype(np.int64)


def shares(hits: Counts, seen: Counts) -> Floats:
    """NaN where no path had the outcome."""
    return np.asarray(hits / np.where(seen > 0, seen, np.nan))


@kernel
def _mark(marks: Indices, seats: Shorts, reached: Bytes) -> None:
    for mark in range(len(marks)):
        teams, bit = seats[marks[mark, 0]], np.uint8(marks[mark, 1])
        for path in range(reached.shape[1]):
            reached[np.uint16(teams[path]), path] |= bit


@kernel
def _count(coming: Indices, sides: Indices, goals: Shorts, reached: Bytes, counts: Counts) -> None:
    """An outcome is a mask of ones, so that each count is a plain sum of bytes."""
    paths = reached.shape[1]
    masks = np.empty((3, paths), np.uint8)
    for row, match in enumerate(coming):
        home, away = goals[match, 0], goals[match, 1]
        for outcome in range(3):
            mask, total = masks[outcome], np.int16(0)
            for path in range(paths):
                x, y = home[path], away[path]
                mask[path] = x > y if outcome == 0 else x == y if outcome == 1 else x < y
                total = np.int16(total + mask[path])
            for side in range(2):
                events = reached[sides[match, side]]
                first = through = title = np.int16(0)
                for path in range(paths):
                    bits = np.uint8(events[path] * mask[path])
                    first = np.int16(first + (bits & 1))
                    through = np.int16(through + (bits >> 1 & 1))
                    title = np.int16(title + (bits >> 2))
                cell = counts[row, side, 2 - outcome if side else outcome]
                cell[0], cell[1], cell[2], cell[3] = total, first, through, title
