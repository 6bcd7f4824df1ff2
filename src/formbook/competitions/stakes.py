"""How each outcome of a coming group match bears on its sides, counted in the one simulation."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from formbook.competitions.ranking import Indices
from formbook.compiled import kernel
from formbook.goals.sampler import Shorts
from formbook.goals.scores import Floats

Bytes = NDArray[np.uint8]

EVENTS = ("finish_1st_group", "advance_groups", "champion")


class Stakes:
    """`seats` are those that count toward each event, and `sides` the teams of each match."""

    def __init__(
        self, seats: Mapping[str, Sequence[int]], teams: int, sides: Indices, coming: Sequence[int]
    ) -> None:
        self._teams, self._sides, self._coming = teams, sides, np.array(coming, np.intp)
        marks = [(seat, 1 << k) for k, event in enumerate(EVENTS) for seat in seats.get(event, ())]
        self._marks = np.array(marks, np.intp).reshape(-1, 2)

    def count(self, seats: Shorts, goals: Shorts, paths: int) -> NDArray[np.int64]:
        """As (coming match, side, its win / draw / loss, all paths then those of each event)."""
        counts = np.zeros((len(self._coming), 2, 3, 1 + len(EVENTS)), np.int64)
        if len(self._coming):
            reached = np.zeros((self._teams, paths), np.uint8)
            _mark(self._marks, seats, reached)
            _count(self._coming, self._sides, goals, reached, counts)
        return counts


def shares(hits: NDArray[np.int64], seen: NDArray[np.int64]) -> Floats:
    """NaN where no path had the outcome."""
    return np.asarray(hits / np.where(seen > 0, seen, np.nan))


@kernel
def _mark(marks: Indices, seats: Shorts, reached: Bytes) -> None:
    for mark in range(len(marks)):
        teams, bit = seats[marks[mark, 0]], np.uint8(marks[mark, 1])
        for path in range(reached.shape[1]):
            reached[np.uint16(teams[path]), path] |= bit


@kernel
def _count(
    coming: Indices, sides: Indices, goals: Shorts, reached: Bytes, counts: NDArray[np.int64]
) -> None:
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
                counts[row, side, 2 - outcome if side else outcome] = total, first, through, title
