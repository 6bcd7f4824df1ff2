"""Picking a race's starters on each path: who is available, and the best of those.

Arrays are (entrant, path). A pick is 0 for those who are in, and minus infinity for the rest.
"""

from typing import NamedTuple

import numpy as np

from formbook.arrays import Counts, Singles
from formbook.compiled import kernel
from formbook.races.simulation import Keys
from formbook.streams import Stream, fill_uniform

SURE = np.float32(1000)
"""A merit that no skill reaches. Twice as much starts whatever the limit."""

# The share of races for points that an athlete skips or starts by one draw for the season. It was
# chosen on the standings of the World Cups to 2021/22.
_HABIT = np.float32(0.7)
_OUT = np.float32(-np.inf)
_ABSENT = int(_OUT.view(np.int32)) ^ 0x7FFFFFFF  # as `_key` has it
_NAMED = int((1.5 * SURE).view(np.int32))
_LANES = 128  # paths picked together, so that their leaders stay in the fastest cache


class Candidates(NamedTuple):
    athlete: Counts  # the row of each in the season's draws
    mean: Singles
    spread: Singles  # of the part of a performance that selectors can see
    available: Singles
    fit: Singles  # the chance that the season has not ended early


class Season(NamedTuple):
    """One uniform draw of each kind for every athlete, or none outside a season."""

    habits: Singles = np.empty((0, 0), np.float32)
    fitness: Singles = np.empty((0, 0), np.float32)


def merits(candidates: Candidates, skill: Singles, season: Season, stream: Stream) -> Singles:
    """What selectors expect of each candidate, or minus infinity for one who is not there."""
    merit, draws = np.empty_like(skill), np.empty(2 * ((skill.shape[1] + 1) // 2), np.float32)
    _merits(candidates, skill, season, stream.key, draws, merit)
    return merit


def best(merit: Singles, places: int, bounds: Counts | None = None) -> Singles:
    """Pick the best of each group, or of all. Of two who are level, the earlier is picked."""
    bounds = np.array([0, len(merit)]) if bounds is None else bounds
    places = min(places, int(np.diff(bounds).max()))
    picked, top = np.empty_like(merit), np.zeros((places + 1, _LANES), np.int32)
    _best(merit.view(np.int32), bounds, top, picked)
    return picked


@kernel
def _merits(
    candidates: Candidates,
    skill: Singles,
    season: Season,
    key: np.uint64,
    draws: Singles,
    merit: Singles,
) -> None:
    half, one = len(draws) // 2, np.float32(1)
    for i in range(len(merit)):
        fill_uniform(key, i * half, draws[:half], draws[half:])
        if len(season.habits):
            athlete, fit = candidates.athlete[i], candidates.fit[i]
            habit, fitness = season.habits[athlete], season.fitness[athlete]
            for path in range(merit.shape[1]):
                # Below _HABIT, the draw for the season stands in. Either way it is uniform.
                own = (draws[path] - _HABIT) / (one - _HABIT)
                draw = habit[path] if own < 0 else own
                draws[path] = one if fitness[path] > fit else draw
        mean, spread, available = candidates.mean[i], candidates.spread[i], candidates.available[i]
        for path in range(merit.shape[1]):
            expected = mean + spread * skill[i, path]
            merit[i, path] = expected if draws[path] < available else _OUT


@kernel
def _best(merit: Keys, bounds: Counts, top: Keys, picked: Singles) -> None:
    """Merits come as their bits, since whole numbers are sorted four times as fast."""
    for group in range(len(bounds) - 1):
        first, end = bounds[group], bounds[group + 1]
        if end - first < len(top):  # there is room for all
            for i in range(first, end):
                for path in range(merit.shape[1]):
                    picked[i, path] = np.float32(0) if _key(merit[i, path]) > _ABSENT else _OUT
            continue
        for start in range(0, merit.shape[1], _LANES):
            lanes = min(_LANES, merit.shape[1] - start)
            _leading(merit[first:end], start, lanes, top)
            _pick(merit[first:end], start, lanes, top, picked[first:end])


@kernel
def _key(bits: np.int32) -> np.int32:
    """A whole number that is ordered as the float with these bits is."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))


@kernel
def _leading(merit: Keys, start: int, lanes: int, top: Keys) -> None:
    """Fill `top` with the best keys in order, a row for each place. Its last row is spare."""
    places, last, spare = len(top) - 1, top[-2], top[-1]
    for place in range(places):
        for lane in range(_LANES):
            top[place, lane] = _ABSENT
    for i in range(len(merit)):
        own, enters = merit[i, start : start + lanes], False
        for lane in range(lanes):
            spare[lane] = _key(own[lane])
            enters |= spare[lane] > last[lane]
        for place in range(min(places, i + 1) if enters else 0):
            for lane in range(_LANES):
                a, b = top[place, lane], spare[lane]
                top[place, lane], spare[lane] = max(a, b), min(a, b)


@kernel
def _pick(merit: Keys, start: int, lanes: int, top: Keys, picked: Singles) -> None:
    last, left = top[-2], top[-1]  # the places left for those who are level with the last one in
    for lane in range(_LANES):
        left[lane] = 1
    for place in range(len(top) - 2):
        for lane in range(_LANES):
            left[lane] += top[place, lane] == last[lane]
    for i in range(len(merit)):
        row, found = merit[i, start : start + lanes], picked[i, start : start + lanes]
        for lane in range(lanes):
            own = _key(row[lane])
            level = own == last[lane]
            taken = (own > last[lane]) | (level & (left[lane] > 0)) | (own > _NAMED)
            found[lane] = np.float32(0) if taken & (own > _ABSENT) else _OUT
            left[lane] -= level
