"""How each outcome of a coming match bears on its two sides, counted in the one simulation."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.needs import OUTCOMES, last_rounds, onward_slots
from formbook.competitions.paths import Paths
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import histogram
from formbook.compiled import kernel

Bytes = NDArray[np.uint8]

_NEXT_MATCHES = 3  # of each team, in a long competition
_BITS = 8
_PADDING = 64  # rows of exactly 4,096 bytes would all compete for one set of the processor's cache


def watched_matches(progress: Progress) -> list[int]:
    """The coming matches that have stakes, by position. One game stands for a whole tie."""
    coming = [k for k, match in enumerate(progress.matches) if match.certain and not match.locked]
    found, met, ties = [], Counter[str](), set[tuple[object, frozenset[str]]]()
    for k in sorted(coming, key=lambda k: progress.matches[k].day or date.max):
        match = progress.matches[k]
        tie = match.stage, frozenset((match.home, match.away))
        soon = min(met[match.home], met[match.away]) < _NEXT_MATCHES
        if match.knockout:
            found += [k] * (tie not in ties and not progress.winner(match))
            ties.add(tie)
        elif soon or not progress.competition.is_long:
            found.append(k)
        met.update((match.home, match.away))
    return sorted(found)


def outcomes_of(progress: Progress, watched: Sequence[int], paths: Paths) -> Shorts:
    """As (watched, paths): 0 for a home win, 1 for a draw and 2 for an away win. A tie has no 1."""
    assert paths.goals is not None
    outcomes = np.empty((len(watched), paths.width), np.int16)
    in_tables = np.array([k for k in watched if k < len(paths.goals)], np.intp)
    _compare(paths.goals, in_tables, outcomes)
    for row in range(len(in_tables), len(watched)):
        match = progress.matches[watched[row]]
        assert match.knockout
        winners = paths.slots[[tie.winner for tie in match.knockout.pairings]]
        outcomes[row] = 2 * (winners != progress.competition.index[match.home]).all(axis=0)
    return outcomes


class Stakes:
    """Follows the competition's headline events, and who goes through from a last round."""

    def __init__(self, progress: Progress, watched: Sequence[int]) -> None:
        competition = progress.competition
        self._teams, self._sides = len(competition.teams), progress.sides[list(watched)]
        self._events = [competition.events[event] for event in competition.stake_events]
        row = {position: k for k, position in enumerate(watched)}
        self._rounds = [
            (last.teams, [row[last.table.first + k] for k in last.matches])
            for last in last_rounds(progress)
            if all(last.table.first + k in row for k in last.matches)
        ]
        self._through = [
            onward_slots(competition, last.table.stage) for last in last_rounds(progress)
        ][:1]

    def count(self, slots: Shorts, outcomes: Shorts, paths: int) -> tuple[Counts, Counts]:
        """Paths by (watched match, side, its win / draw / loss, all and then each event), and by
        (team, `OUTCOMES` of its group's last round, whether it goes through).
        """
        counts = np.zeros((len(outcomes), 2, 3, 1 + len(self._events)), np.int64)
        for first in range(0, len(self._events) if len(outcomes) else 0, _BITS):
            events = self._events[first : first + _BITS]
            reached = self._marked(events, slots, paths)
            mask = np.empty(paths, np.uint8)
            _count(self._sides, outcomes, reached, mask, (first, len(events)), counts)
        last = np.zeros((self._teams, len(OUTCOMES), 2), np.int16)
        if self._rounds:
            weights = np.array([3, 1], np.int16)
            pairs = (outcomes[rows] for _, rows in self._rounds)
            codes = np.array([np.einsum("m,mp->p", weights[: len(each)], each) for each in pairs])
            cells = [(team, k, team) for k, (teams, _) in enumerate(self._rounds) for team in teams]
            through = self._marked(self._through, slots, paths).astype(np.int16)
            histogram(np.array(cells, np.intp), codes, through, paths, last)
        return counts, last.astype(np.int64)

    def _marked(self, events: Sequence[Sequence[int]], slots: Shorts, paths: int) -> Bytes:
        """As (teams, paths and padding), with a bit for each event."""
        marks = [(slot, 1 << bit) for bit, own in enumerate(events) for slot in own]
        reached = np.zeros((self._teams, paths + _PADDING), np.uint8)
        _mark(np.array(marks, np.intp).reshape(-1, 2), slots, paths, reached)
        return reached


def shares(hits: Counts, seen: Counts) -> Floats:
    """NaN where no path had the outcome."""
    return np.asarray(hits / np.where(seen > 0, seen, np.nan))


@kernel
def _compare(goals: Shorts, matches: Indices, outcomes: Shorts) -> None:
    for row, match in enumerate(matches):
        home, away, outcome = goals[match, 0], goals[match, 1], outcomes[row]
        for path in range(len(outcome)):
            outcome[path] = np.int16(home[path] <= away[path]) + np.int16(home[path] < away[path])


@kernel
def _mark(marks: Indices, slots: Shorts, paths: int, reached: Bytes) -> None:
    for mark in range(len(marks)):
        teams, bit = slots[marks[mark, 0]], np.uint8(marks[mark, 1])
        for path in range(paths):
            reached[np.uint16(teams[path]), path] |= bit


@kernel
def _count(
    sides: Indices,
    outcomes: Shorts,
    reached: Bytes,
    mask: Bytes,
    marked: tuple[int, int],
    counts: Counts,
) -> None:
    """An outcome is a mask of ones, so that each count is a plain sum of bytes."""
    paths, (first, bits) = len(mask), marked
    for row in range(len(sides)):
        own = outcomes[row]
        for outcome in range(3):
            total = np.int16(0)
            for path in range(paths):
                mask[path] = own[path] == np.int16(outcome)
                total = np.int16(total + mask[path])
            for side in range(2):
                events = reached[sides[row, side]]
                cell = counts[row, side, 2 - outcome if side else outcome]
                cell[0] = total
                for bit in range(bits):
                    flag, hits = np.uint8(1 << bit), np.int16(0)
                    for path in range(paths):
                        hits = np.int16(
                            hits + np.uint8(mask[path] & np.uint8(events[path] & flag != 0))
                        )
                    cell[1 + first + bit] = hits
