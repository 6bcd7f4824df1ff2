"""Scores drawn from a `ScoreDistribution`, by inverting its distribution function.

The last axis of every array runs over simulated paths, so each loop is one vector instruction
for many paths and has no branch to mispredict.
"""

import math

import numpy as np

from formbook.arrays import Shorts, Singles
from formbook.compiled import kernel
from formbook.goals.scores import MAX_GOALS, MAX_RATE, ScoreDistribution
from formbook.goals.sport_scores import SportScores
from formbook.streams import Stream, fill_uniform

_ONE = np.float32(1)
_BLOCK = 256  # columns that are drawn together: few enough to stay in the fastest cache
_STRIDE = 4  # goals that one pass over a block can add
_CHANCE, _TOTAL, _STEP, _SHIFTED, _LUCK = range(5)  # the rows in which a side's block is worked
_LN2 = math.log(2)
_LN2_HIGH, _LN2_LOW = np.float32(355 / 512), np.float32(_LN2 - 355 / 512)  # the first is exact


def draw_scores(
    scores: ScoreDistribution, rates: Singles, paths: int, stream: Stream, *, mark: bool = False
) -> Shorts:
    """Goals as (matches, 2, paths) from rates as (matches, 2, width).

    The width divides `paths`, and path p uses column p % width. With `mark`, both scores of a game
    that went to overtime have `OVERTIME` added.
    """
    if not isinstance(scores, SportScores):
        return _draw_counts(scores, rates, paths, stream)
    from formbook.goals import sport_sampler

    if scores.first_to:
        return sport_sampler.draw_sets(round(scores.first_to), rates, paths, stream)
    early = rates * np.float32(scores.before_close)
    draw = sport_sampler.draw_points if scores.spread else _draw_counts
    goals = draw(scores, early, paths, stream)
    sport_sampler.finish(scores, rates, goals, stream, mark)
    return goals


def _draw_counts(scores: ScoreDistribution, rates: Singles, paths: int, stream: Stream) -> Shorts:
    if scores.noise is not None:
        shape = (len(rates), 2, paths)
        noise = stream.generator().standard_gamma(scores.noise, shape, np.float32)
        rates = np.tile(rates, paths // rates.shape[2]) * noise / np.float32(scores.noise)
    width = rates.shape[2]
    block = width if width % _BLOCK else _BLOCK
    goals = np.empty((len(rates), 2, paths // width, width // block, block), np.int16)
    spread = np.float32(1 / scores.dispersion if scores.dispersion else 0)
    bars = np.empty((2, MAX_GOALS, block), np.float32)
    work = np.empty((2, 5, block), np.float32)
    blocks = rates.reshape(len(rates), 2, width // block, block)
    _draw(blocks, spread, np.float32(scores.rho), stream.key, bars, work, goals)
    return goals.reshape(len(rates), 2, paths)


@kernel
def _draw(
    rates: Singles,
    spread: np.float32,
    rho: np.float32,
    key: np.uint64,
    bars: Singles,
    work: Singles,
    goals: Shorts,
) -> None:
    """A side's goals are the number of `bars`, or cumulative chances, that its luck reaches."""
    _, _, repeats, blocks, size = goals.shape
    home, away = work[0], work[1]
    for match in range(len(rates)):
        for block in range(blocks):
            for side in range(2):
                _open(rates[match, side, block], spread, work[side])
            _shift_low_scores(rho, home, away)
            known = (0, 0)
            for r in range(repeats):
                position = ((match * repeats + r) * blocks + block) * size
                fill_uniform(key, position, home[_LUCK], away[_LUCK])
                ours, theirs = goals[match, 0, r, block], goals[match, 1, r, block]
                known = (
                    _invert(spread, home, bars[0], known[0], ours),
                    _invert(spread, away, bars[1], known[1], theirs),
                )
                _correct(home[_SHIFTED], away[_SHIFTED], away[_LUCK], ours, theirs)


@kernel
def _correct(if_nil: Singles, if_one: Singles, luck: Singles, home: Shorts, away: Shorts) -> None:
    """A choice between the two bars would keep the loop from being vectorised."""
    for i in range(len(luck)):
        x, y = home[i], away[i]
        scored = ((x == 0) & (luck[i] >= if_nil[i])) | ((x == 1) & (luck[i] >= if_one[i]))
        away[i] = y ^ ((y ^ scored) * ((x | y) <= 1))


@kernel
def _open(rates: Singles, spread: np.float32, work: Singles) -> None:
    """P(0), and the `step` in P(n + 1) = P(n) step (1 + spread n) / (n + 1).

    Series stand in for exp and log, which would keep the loops from being vectorised.
    """
    nil, step, total = work[_CHANCE], work[_STEP], work[_TOTAL]
    for i in range(len(rates)):
        nil[i] = step[i] = min(rates[i], np.float32(MAX_RATE))
    if spread > 0:
        for i in range(len(rates)):
            base = 1 + np.float64(spread) * nil[i]
            root = np.sqrt(np.sqrt(np.sqrt(base)))
            z = (root - 1) / (root + 1)
            nil[i] = 16 * z * (1 + z * z * (1 / 3 + z * z * (1 / 5 + z * z / 7))) / spread
            step[i] /= base
    for i in range(len(rates)):
        halvings = np.int32(nil[i] * np.float32(1 / _LN2) + np.float32(0.5))
        x = np.float32(halvings) * _LN2_HIGH - nil[i] + np.float32(halvings) * _LN2_LOW
        series = _ONE
        for k in range(7, 0, -1):
            series = _ONE + x * np.float32(1 / k) * series
        nil[i], total[i] = series * np.int32((127 - halvings) << 23).view(np.float32), 0


@kernel
def _shift_low_scores(rho: np.float32, home: Singles, away: Singles) -> None:
    """Dixon-Coles keeps both marginals, so it only moves the away side's bar between 0 and 1.

    `home` gets that bar after a home score of nil, and `away` after one goal.
    """
    for i in range(home.shape[1]):
        p0, q0 = home[_CHANCE, i], away[_CHANCE, i]
        p1, q1 = p0 * home[_STEP, i], q0 * away[_STEP, i]
        moved = min(max(-rho * p1 * q1, -min(p0 * q0, p1 * q1)), min(p0 * q1, p1 * q0))
        home[_SHIFTED, i], away[_SHIFTED, i] = q0 + moved / p0, q0 - moved / p1


@kernel
def _invert(spread: np.float32, work: Singles, bars: Singles, known: int, goals: Shorts) -> int:
    """Bars beyond the `known` ones are worked out as they are needed. Returns their new number."""
    luck = work[_LUCK]
    goals[:] = 0
    for first in range(0, MAX_GOALS - _STRIDE, _STRIDE):
        if first == known:
            _extend(spread, work, first, bars)
            known += _STRIDE
        going = False
        for i in range(len(luck)):
            reached = np.int32(0)
            for n in range(_STRIDE):
                reached = np.int32(reached + (luck[i] >= bars[first + n, i]))
            goals[i] += np.int16(reached)
            going |= reached == _STRIDE
        if not going:
            break
    return known


@kernel
def _extend(spread: np.float32, work: Singles, first: int, bars: Singles) -> None:
    for i in range(work.shape[1]):
        chance, total, step = work[_CHANCE, i], work[_TOTAL, i], work[_STEP, i]
        for k in range(_STRIDE):
            n, grown = np.float32(first + k), total + chance
            # Rounding can leave the total short of 1: once it stops growing, the count ends.
            bars[first + k, i] = grown if grown > total else _ONE
            chance, total = chance * (step * ((_ONE + spread * n) / (n + _ONE))), grown
        work[_CHANCE, i], work[_TOTAL, i] = chance, total
