"""Measure a match's stakes by simulating the rest of a season on points alone.

Each club's result is forced to a win and then to a loss, with every other match left as it fell.
The inner loops run over play-outs in 16-bit numbers, so one instruction serves many of them.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from formbook.arrays import Flags, Indices, Shorts, Singles
from formbook.compiled import kernel
from formbook.streams import Stream

_CERTAIN = 2**15 - 1


class RunIn(NamedTuple):
    """What is left of a season, on each of some paths. A real season is one path."""

    sides: Indices  # (matches, 2)
    waits: Shorts  # (matches, paths): 0 for a match in hand, more if later, less if not to be
    points: Shorts  # (clubs, paths)
    awards: Shorts  # the points for a win, a draw and a loss
    cuts: Shorts  # the places at which a zone ends and another begins

    @property
    def in_hand(self) -> Indices:
        return np.flatnonzero((self.waits == 0).any(axis=1))


class MatchStakes(NamedTuple):
    """Each is (matches in hand, 2, paths). A club beyond the gate has only `left`."""

    left: Shorts  # the club's matches, this one included
    leverage: Singles  # half the sum over zones of |P(zone if it wins) - P(zone if it loses)|
    swing: Singles  # the most that a win adds, over a loss, to the chance of making a cut


class _Luck(NamedTuple):
    """Paths share each match's random numbers, but read them from starts of their own."""

    results: Shorts  # (matches, 2 play-outs)
    starts: Shorts  # (matches, paths)
    lots: Shorts  # (clubs, play-outs)


class _Room(NamedTuple):
    """What the kernel works in."""

    final: Shorts  # (clubs, play-outs): the points at the end
    ahead: Shorts  # (2, play-outs): the rivals ahead of a club if it wins, and if it loses
    undo: Shorts  # the awards, negated


def cuts_of(zones: Iterable[tuple[int, int]], clubs: int) -> Shorts:
    edges = {place for first, last in zones for place in (first - 1, last)}
    return np.array(sorted(edges - {0, clubs}), np.int16)


def weigh(
    run_in: RunIn, chances: Singles, gate: int, play_outs: int, stream: Stream
) -> MatchStakes:
    """The stakes of the clubs in hand that have at most `gate` matches left.

    `chances` (matches, 2, paths) are of a home win, and of a home win or a draw.
    """

    def whole(name: str, rows: int, columns: int, limit: int) -> Shorts:
        return ((stream / name).uniform(rows, columns) * limit).astype(np.int16)

    (matches, paths), clubs, rows = run_in.waits.shape, len(run_in.points), run_in.in_hand
    luck = _Luck(
        whole("results", matches, 2 * play_outs, _CERTAIN),
        whole("starts", matches, paths, play_outs),
        whole("lots", clubs, play_outs, _CERTAIN),
    )
    left = matches_left(run_in)[run_in.sides[rows]]
    wanted = (left <= gate) & (run_in.waits[rows, None] == 0)
    figures = np.zeros((2, *left.shape), np.float32)
    bars = np.ascontiguousarray(np.rint(chances * _CERTAIN), np.int16)
    room = _Room(np.empty_like(luck.lots), np.empty_like(luck.lots[:2]), -run_in.awards)
    _weigh(run_in, bars, luck, rows, wanted, room, figures)
    return MatchStakes(left, *figures)


def matches_left(run_in: RunIn) -> Shorts:
    """As (clubs, paths)."""
    left = np.zeros_like(run_in.points)
    _count_left(run_in.sides, run_in.waits, left)
    return left


@kernel
def _count_left(sides: Indices, waits: Shorts, left: Shorts) -> None:
    for match in range(len(sides)):
        for club in sides[match]:
            for path in range(waits.shape[1]):
                left[club, path] += waits[match, path] >= 0


@kernel
def _weigh(
    run_in: RunIn,
    bars: Shorts,
    luck: _Luck,
    rows: Indices,
    wanted: Flags,
    room: _Room,
    figures: Singles,
) -> None:
    final, ahead, undo = room
    for path in range(run_in.points.shape[1]):
        if not wanted[:, :, path].any():
            continue
        for club in range(len(final)):
            final[club] = run_in.points[club, path]
        for match in range(len(bars)):
            if run_in.waits[match, path] >= 0:
                _award(run_in.sides, bars, luck, match, path, run_in.awards, final)
        for row, match in enumerate(rows):
            if not (wanted[row, 0, path] or wanted[row, 1, path]):
                continue
            _award(run_in.sides, bars, luck, match, path, undo, final)
            for side in range(2):
                club, opponent = run_in.sides[match, side], run_in.sides[match, 1 - side]
                if wanted[row, side, path]:
                    _force(final, luck.lots, club, opponent, run_in.awards, ahead)
                    leverage, swing = _compare(ahead, run_in.cuts)
                    figures[0, row, side, path], figures[1, row, side, path] = leverage, swing
            _award(run_in.sides, bars, luck, match, path, run_in.awards, final)


@kernel
def _award(
    sides: Indices, bars: Shorts, luck: _Luck, match: int, path: int, awards: Shorts, final: Shorts
) -> None:
    """Add one match's points to every play-out."""
    home, away = final[sides[match, 0]], final[sides[match, 1]]
    results = luck.results[match, luck.starts[match, path] :]
    wins, avoids_loss = bars[match, 0, path], bars[match, 1, path]
    win, draw, loss = awards[0], awards[1], awards[2]
    for k in range(len(home)):
        won, lost = results[k] < wins, results[k] >= avoids_loss
        home[k] += win if won else loss if lost else draw
        away[k] += loss if won else win if lost else draw


@kernel
def _force(
    final: Shorts, lots: Shorts, club: int, opponent: int, awards: Shorts, ahead: Shorts
) -> None:
    """Count the rivals ahead of a club if it beats its opponent, and if it loses."""
    ours, our_lots, if_won, if_lost = final[club], lots[club], ahead[0], ahead[1]
    for k in range(len(ours)):
        if_won[k] = if_lost[k] = 0
    for rival in range(len(final)):
        theirs, their_lots = final[rival], lots[rival]
        won = np.int16(awards[0] - awards[2] * (rival == opponent))
        lost = np.int16(awards[2] - awards[0] * (rival == opponent))
        for k in range(len(ours)):
            lead = np.int16(theirs[k] - ours[k] + (their_lots[k] > our_lots[k]))
            if_won[k] += lead > won
            if_lost[k] += lead > lost


@kernel
def _compare(ahead: Shorts, cuts: Shorts) -> tuple[float, float]:
    """Leverage and swing. A zone gains what its lower cut gains, less what its upper one does."""
    if_won, if_lost = ahead[0], ahead[1]
    moved = swing = above = 0
    for cut in cuts:
        gain = np.int16(0)
        for k in range(len(if_won)):
            gain = np.int16(gain + (if_won[k] < cut) - (if_lost[k] < cut))
        moved, swing, above = moved + abs(int(gain) - above), max(swing, int(gain)), int(gain)
    return (moved + abs(above)) / (2 * len(if_won)), swing / len(if_won)
