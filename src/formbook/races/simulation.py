"""Finishing orders, a block of races at a time.

Arrays are (entrant, race), so every loop runs along races and the processor takes eight at once.
That includes the sort, which is a fixed network of compare-and-swap steps.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Floats, Integers, Singles
from formbook.compiled import kernel
from formbook.races.model import THRESHOLDS, Outlook, Shape
from formbook.streams import Stream, fill_uniform

Keys = NDArray[np.int32]

BLOCK = 2048
"""Races that are simulated together. Each block has its own stream."""

DEEPEST = max(THRESHOLDS.values())
NOBODY = -1
_LANES = 128  # races sorted together, so that their keys stay in the fastest cache
_STEPS = 8192
_ENTRANT_BITS = 12
_NONE = np.empty((0, 0), np.float32)


class _Entrants(NamedTuple):
    mean: Singles
    spread: Singles
    finish: Singles
    shared: Singles
    skew: np.float32
    tail: np.float32


def blocks(stream: Stream, sims: int) -> Iterator[tuple[Stream, int]]:
    for start in range(0, sims, BLOCK):
        yield stream / start, min(BLOCK, sims - start)


def normals(stream: Stream, rows: int, sims: int) -> Singles:
    draws = stream.uniform(rows, sims)
    _look_up(_normal_table(), draws.ravel())
    return draws


def finishing_orders(
    outlook: Outlook,
    stream: Stream,
    sims: int,
    depth: int = DEEPEST,
    *,
    skill: Singles | None = None,
    shift: Singles | None = None,
) -> Keys:
    """The entrant in each of the first `depth` places, as (place, race), or NOBODY.

    `skill` is each entrant's standard normal draw for a whole championship. `shift` is added to
    the performances, and is minus infinity for those who do not start.
    """
    size = len(outlook.mean)
    shared = np.zeros(size) if skill is None else outlook.shared
    mean, spread, finish, shared = np.array([*outlook[:3], shared], np.float32)
    entrants = _Entrants(mean, spread, finish, shared, *map(np.float32, outlook.shape))
    order = np.empty((min(depth, size), sims), np.int32)
    skill, shift = (_NONE if a is None else np.ascontiguousarray(a) for a in (skill, shift))
    network = _network(size, len(order))
    draws, luck = np.empty((2, _LANES), np.float32)
    room = _aligned(size), draws, luck
    table = _normal_table() if len(skill) else _day_table(outlook.shape)
    _race(entrants, stream.key, table, skill, shift, network, room, order)
    return order


def place_counts(order: Keys, entrants: int) -> Integers:
    """How often each entrant took each place, as (entrant, place)."""
    return frequencies(order, entrants).T.astype(np.int64)


def frequencies(values: Keys, span: int) -> NDArray[Any]:
    """How often each row has each value below `span`, as (row, value). NOBODY is not counted."""
    counts = np.zeros((len(values), span + 1), np.uint32)
    _count(np.ascontiguousarray(values), counts)
    return counts[:, 1:]


def within_thresholds(counts: Integers) -> Integers:
    """From counts by place to counts by threshold."""
    return counts.cumsum(axis=1)[:, np.minimum(list(THRESHOLDS.values()), counts.shape[1]) - 1]


def simulate(outlook: Outlook, p_start: Floats, stream: Stream, sims: int) -> Floats:
    """The chance of each threshold, for entrants who start independently of each other."""
    ranked = outlook._replace(finish=outlook.finish * p_start)
    counts = sum(
        place_counts(finishing_orders(ranked, *block), len(p_start))
        for block in blocks(stream, sims)
    )
    return np.minimum(within_thresholds(np.asarray(counts)) / sims, p_start[:, None])


def _aligned(rows: int) -> Keys:
    """Room for keys that starts on a cache line, so that no vector straddles two."""
    room = np.empty(rows * _LANES + 16, np.int32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * _LANES].reshape(rows, _LANES)


@cache
def _normal_table() -> Singles:
    quantile = NormalDist().inv_cdf
    return np.array([quantile((step + 0.5) / _STEPS) for step in range(_STEPS)], np.float32)


@lru_cache(maxsize=16)
def _day_table(shape: Shape) -> Singles:
    """With no skill to add, a draw goes straight to the day's performance."""
    return shape.of(_normal_table().astype(np.float64)).astype(np.float32)


@lru_cache(maxsize=512)
def _network(size: int, depth: int) -> Keys:
    """Batcher's merge exchange, less the steps that cannot reach the first `depth` places."""
    steps = []
    top = 1 << max(size - 1, 1).bit_length() - 1
    for p in (top >> shift for shift in range(top.bit_length())):
        q, r, d = top, 0, p
        while True:
            steps += [(i, i + d) for i in range(size - d) if i & p == r]
            if q == p:
                break
            q, r, d = q >> 1, p, q - p
    needed, kept = set(range(depth)), []
    for step in reversed(steps):
        if not needed.isdisjoint(step):
            needed.update(step)
            kept.append(step)
    return np.array(kept[::-1], np.int32).reshape(-1, 2)


@kernel
def _race(
    entrants: _Entrants,
    key: np.uint64,
    table: Singles,
    skill: Singles,
    shift: Singles,
    network: Keys,
    room: tuple[Keys, Singles, Singles],
    order: Keys,
) -> None:
    size, half = len(entrants.mean), _LANES // 2
    keys, draws, luck = room
    for start in range(0, order.shape[1], _LANES):
        lanes = min(_LANES, order.shape[1] - start)
        for i in range(size):
            fill_uniform(key, (start // _LANES * size + i) * half, draws[:half], draws[half:])
            # A draw below the chance of finishing, stretched to [0, 1), is also the day's luck.
            stretch = np.float32(_STEPS) / max(entrants.finish[i], np.float32(1e-5))
            steps = keys[i]  # which `_pack` fills only later
            for lane in range(_LANES):
                steps[lane] = min(np.int32(draws[lane] * stretch), np.int32(_STEPS - 1))
            for lane in range(_LANES):
                luck[lane] = table[np.uint32(steps[lane])]
            if len(skill):
                shared, talent = entrants.shared[i], skill[i, start : start + lanes]
                own = np.sqrt(np.float32(1) - shared * shared)
                for lane in range(lanes):
                    luck[lane] = own * luck[lane] + shared * talent[lane]
                _reshape(entrants.skew, entrants.tail, luck)
            mean, spread = entrants.mean[i], entrants.spread[i]
            for lane in range(_LANES):
                luck[lane] = mean + spread * luck[lane]
            if len(shift):
                added = shift[i, start : start + lanes]
                for lane in range(lanes):
                    luck[lane] += added[lane]
            _pack(luck, draws, entrants.finish[i], i, keys[i])
        _sort(keys, network)
        for place in range(len(order)):
            row, found = order[place, start : start + lanes], keys[place]
            for lane in range(lanes):
                row[lane] = found[lane] & (2**_ENTRANT_BITS - 1) if found[lane] >= 0 else NOBODY


@kernel
def _reshape(skew: np.float32, tail: np.float32, luck: Singles) -> None:
    one = np.float32(1)
    for lane in range(len(luck)):
        z = luck[lane]
        luck[lane] = z - skew * (np.sqrt(z * z + one) - one) + tail * z * z * z


@kernel
def _look_up(table: Singles, draws: Singles) -> None:
    for i in range(len(draws)):
        draws[i] = table[np.uint32(draws[i] * np.float32(_STEPS))]


@kernel
def _pack(performance: Singles, draws: Singles, finish: float, entrant: int, keys: Keys) -> None:
    """A performance between -32 and 32 in the high bits and the entrant in the low ones."""
    for lane in range(len(keys)):
        held = min(max(performance[lane], np.float32(-32)), np.float32(31.99))
        level = np.int32((held + np.float32(32)) * np.float32(2 ** (25 - _ENTRANT_BITS)))
        ranked = (draws[lane] < finish) & (performance[lane] > np.float32(-np.inf))
        keys[lane] = np.int32(level << _ENTRANT_BITS | entrant) if ranked else np.int32(NOBODY)


@kernel
def _sort(keys: Keys, network: Keys) -> None:
    for step in range(len(network)):
        upper, lower = np.uint32(network[step, 0]), np.uint32(network[step, 1])
        for lane in range(_LANES):
            a, b = keys[upper, lane], keys[lower, lane]
            keys[upper, lane], keys[lower, lane] = max(a, b), min(a, b)


@kernel
def _count(values: Keys, counts: NDArray[np.uint32]) -> None:
    for row in range(len(values)):
        own = counts[row]
        for value in values[row]:
            own[np.uint32(value + 1)] += 1
