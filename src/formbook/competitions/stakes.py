"""How each outcome of a coming match bears on its two sides, counted in the one simulation."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Counts, Flags, Floats, Indices, Shorts
from formbook.competitions.needs import OUTCOMES, last_rounds, onward_slots
from formbook.competitions.paths import Paths
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import histogram
from formbook.compiled import kernel

_NEXT_MATCHES = 3  # of each team, in a long competition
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
        masks = _packed(outcomes[:, None, :paths] == np.arange(3, dtype=np.int16)[:, None])
        by_side = np.stack([masks, masks[:, ::-1]], axis=1)
        counts[..., 0] = np.bitwise_count(by_side).sum(axis=-1)
        for k, event in enumerate(self._events if len(outcomes) else (), 1):
            reached = _packed(self._marked(event, slots, paths))[self._sides, None]
            counts[..., k] = np.bitwise_count(by_side & reached).sum(axis=-1)
        last = np.zeros((self._teams, len(OUTCOMES), 2), np.int16)
        if self._rounds:
            weights = np.array([3, 1], np.int16)
            pairs = (outcomes[rows] for _, rows in self._rounds)
            codes = np.array([np.einsum("m,mp->p", weights[: len(each)], each) for each in pairs])
            cells = [(team, k, team) for k, (teams, _) in enumerate(self._rounds) for team in teams]
            through = self._marked(self._through[0], slots, paths).astype(np.int16)
            histogram(np.array(cells, np.intp), codes, through, paths, last)
        return counts, last.astype(np.int64)

    def _marked(self, event: Sequence[int], slots: Shorts, paths: int) -> Flags:
        """As (teams, paths): who is in one of the event's slots."""
        reached = np.zeros((self._teams, paths + _PADDING), np.bool_)
        _mark(np.array(event, np.intp), slots, paths, reached)
        return reached[:, :paths]


def _packed(flags: Flags) -> NDArray[np.uint64]:
    """The last axis as bits, so that one instruction counts 64 paths."""
    packed = np.packbits(flags, axis=-1)
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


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
def _mark(event: Indices, slots: Shorts, paths: int, reached: Flags) -> None:
    for slot in event:
        teams = slots[slot]
        for path in range(paths):
            reached[np.uint16(teams[path]), path] = True
