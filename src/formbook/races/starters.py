"""Picking a race's starters on each path: who is available, and the best of those.

Arrays are (entrant, path). A pick is 0 for those who are in, and minus infinity for the rest.
"""

from typing import NamedTuple

import numpy as np

from formbook.arrays import Counts, Singles
from formbook.compiled import kernel
from formbook.streams import Stream, fill_uniform

SURE = np.float32(1000)
"""A merit that no skill reaches. Twice as much starts whatever the limit."""

# The share of races for points that an athlete skips or starts by one draw for the season. It was
# chosen on the standings of the World Cups to 2021/22.
_HABIT = np.float32(0.7)
_OUT = np.float32(-np.inf)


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
    picked, top = np.empty_like(merit), np.empty((places + 1, merit.shape[1]), np.float32)
    _best(merit, bounds, top, picked)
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
def _best(merit: Singles, bounds: Counts, top: Singles, picked: Singles) -> None:
    """`top` has a row for each place, which holds the merits in order, and a spare one."""
    places, paths, spare = len(top) - 1, merit.shape[1], top[-1]
    for group in range(len(bounds) - 1):
        first, end = bounds[group], bounds[group + 1]
        for place in range(places):
            for path in range(paths):
                top[place, path] = _OUT
        for i in range(first, end if end - first > places else first):
            for path in range(paths):
                spare[path] = merit[i, path]
            for place in range(min(places, i - first + 1)):
                held = top[place]
                for path in range(paths):
                    a, b = held[path], spare[path]
                    held[path], spare[path] = (a if a > b else b), (b if a > b else a)
        # The spare row now counts the places left for those who are level with the last one in.
        last = top[places - 1]
        for path in range(paths):
            spare[path] = 1
        for place in range(places - 1):
            for path in range(paths):
                spare[path] += np.float32(top[place, path] == last[path])
        for i in range(first, end):
            for path in range(paths):
                own, level = merit[i, path], merit[i, path] == last[path]
                taken = (own > last[path]) | (level & (spare[path] > 0)) | (own > 1.5 * SURE)
                picked[i, path] = np.float32(0) if taken & (own > _OUT) else _OUT
                spare[path] -= np.float32(level)
