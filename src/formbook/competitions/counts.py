"""Counts over simulated paths, and the chances, intervals and noise that follow from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.batches import Sums
from formbook.competitions.intervals import Evidence, intervals
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import histogram, pick
from formbook.competitions.stakes import Stakes
from formbook.competitions.strengths import Form
from formbook.compiled import kernel
from formbook.errors import FormbookError

MAX_POINTS = 30_000  # they are counted in 16 bits

_UNIT = 1024
"""Edges are counted in whole steps, this many to a unit of log rate."""


class Outcome(NamedTuple):
    """How a batch came out. Only the first `paths` columns of each array count."""

    slots: Shorts
    results: Shorts  # of the watched matches: 0 a home win, 1 a draw, 2 an away win
    points: Shorts  # by team, in the main table
    worlds: Shorts  # (1, paths): each path's draw of the ratings
    paths: int
    form: Form
    passed: Counts  # the paths that were tried, and those left after each placing in turn


@dataclass
class Tally(Sums):
    """`hits` and `paths` are kept by seed, and the rest are sums over all worlds.

    A world has c hits among its m paths, and a mirrored pair of worlds C among M. A team's edge u
    is the error of its rating less that of its rivals, weighted by their hits.
    """

    hits: Counts  # (seeds, events, teams)
    paths: Counts  # (seeds,)
    pairs: Counts  # c (c - 1), c (m - 1) and m (m - 1)
    moments: Counts  # C², C M and M²
    edges: Counts  # c u, m u and m u²
    places: Counts  # (slots, teams), for the places of tables
    points: Counts  # (teams, points), counted from `Tallier.fewest` up
    cuts: Counts  # (places, points)
    meetings: Counts  # (rounds, teams, teams)
    passed: Counts
    stakes: Counts  # this and the next are as `Stakes.count` gives them
    last_round: Counts

    @property
    def chances(self) -> Floats:
        return np.divide(self.hits.sum(axis=0), self.paths.sum())

    def standard_errors(self) -> Floats:
        p, (squares, products, sizes) = self.chances, self.moments
        scatter = np.maximum(squares - 2 * p * products + p**2 * sizes, 0)
        return np.divide(np.sqrt(scatter), self.paths.sum())

    def seed_range(self) -> Floats:
        """The 5th and 95th percentiles of the independent runs."""
        return np.percentile(self.hits / self.paths[:, None, None], [5, 95], axis=0)

    def intervals(self, event: int) -> Floats:
        """Where each team's chance would lie if the ratings were known, as (2, teams), or NaN."""
        p, paths = self.chances[event], int(self.paths.sum())
        both, first, pairs = self.pairs[:, event]
        product, mean, square = self.edges[:, event] / paths
        seen = Evidence(
            p,
            (square - mean**2) / _UNIT**2,
            (product - p * mean) / _UNIT,
            (both - 2 * p * first + p**2 * pairs) / np.maximum(pairs, 1),
        )
        return intervals(seen, paths, int(pairs[0]))


class Tallier:
    """Counts the events, the tables' places and points, who meets whom, and the stakes."""

    def __init__(self, progress: Progress, watched: Sequence[int]) -> None:
        competition = progress.competition
        self._teams, self._size = len(competition.teams), competition.size
        self.events = [name for name in competition.events if name not in competition.place_events]
        self.rounds = [stage for stage in competition.knockouts if not stage.placing]
        events = [competition.events[name] for name in self.events]
        self._credits = _cells((e, slot, 0) for e, slots in enumerate(events) for slot in slots)
        places = {slot for stage in competition.tables for slot in stage.places}
        self._places = np.array(sorted(places.union(competition.standing)), np.intp)
        self._place_cells = _cells((k, slot, 0) for k, slot in enumerate(self._places))
        self._meetings = _cells(
            (r, *tie.sides) for r, s in enumerate(self.rounds) for tie in s.pairings
        )
        self._each = _cells(
            (team, team, 0) for team in range(self._teams if competition.main else 0)
        )
        self._standing = list(competition.standing if competition.zones else ())
        self._stakes = Stakes(progress, watched)

        changes = [change.points for change in competition.spec.adjustments]
        most = sum(
            table.stage.rules.points.span[1] * np.bincount(table.sides.ravel(), minlength=1).max()
            for table in progress.tables.values()
        )
        self.fewest = sum(min(points, 0) for points in changes)
        self._span = int(most) + sum(map(abs, changes)) + 1
        if self._span > MAX_POINTS:
            raise FormbookError(
                f"{competition.file}: its points and adjustments span {self._span:,}, and the "
                f"limit is {MAX_POINTS:,}. Make them smaller."
            )

    def tally(self, outcome: Outcome, seed: int, seeds: int) -> Tally:
        """Count a batch that belongs to one of so many independent runs."""
        slots, results, points, worlds, paths, form, passed = outcome
        zeros = np.zeros_like(worlds)
        points = points - np.int16(self.fewest) if self.fewest else points

        def count(cells: Indices, first: Shorts, second: Shorts, *shape: int) -> Shorts:
            counts = np.zeros(shape, np.int16)
            histogram(cells, first, second, paths, counts)
            return counts

        c = count(self._credits, slots, worlds, len(self.events), self._teams, form.attack.shape[1])
        hits, runs = np.zeros((seeds, *c.shape[:2]), np.int64), np.zeros(seeds, np.int64)
        hits[seed], runs[seed] = c.sum(axis=2, dtype=np.int16), paths
        errors = np.rint(np.log(form.attack / form.leak, dtype=np.float64) * _UNIT / 2)
        sums = np.zeros((9, *c.shape[:2]), np.int64)
        sizes = np.bincount(worlds[0, :paths], minlength=c.shape[2])
        _sum_worlds(c, sizes, hits[seed], errors, np.zeros((len(c), len(sizes) // 2)), sums)

        places = np.zeros((self._size, self._teams), np.int64)
        places[self._places] = count(
            self._place_cells, slots, zeros, len(self._places), self._teams, 1
        )[..., 0]
        by_place = pick(points, slots[self._standing])
        totals = count(self._each, points, zeros, len(points), self._span, 1)
        cuts = count(self._each[: len(by_place)], by_place, zeros, len(by_place), self._span, 1)
        meetings = count(self._meetings, slots, slots, len(self.rounds), self._teams, self._teams)
        stakes, last_round = self._stakes.count(slots, results, paths)
        return Tally(
            hits=hits,
            paths=runs,
            pairs=sums[:3],
            moments=sums[3:6],
            edges=sums[6:],
            places=places,
            points=totals[..., 0].astype(np.int64),
            cuts=cuts[..., 0].astype(np.int64),
            meetings=meetings.astype(np.int64),
            passed=passed,
            stakes=stakes,
            last_round=last_round,
        )


def _cells(rows: Iterable[tuple[int, ...]]) -> Indices:
    return np.array(list(rows), np.intp).reshape(-1, 3)


@kernel
def _sum_worlds(
    counts: Shorts, sizes: Counts, hits: Counts, errors: Floats, fields: Floats, sums: Counts
) -> None:
    """Fill `sums` with a tally's pairs, moments and edges. `fields` is room to work in."""
    half = len(sizes) // 2
    for event in range(len(hits)):
        field, everyone = fields[event], 0
        for team in range(len(errors)):
            everyone += hits[event, team]
            for w in range(half):
                field[w] += hits[event, team] * errors[team, w]
        for team in range(len(errors)):
            scale = 1 / max(everyone - hits[event, team], 1)
            for w in range(half):
                a, b = counts[event, team, w], counts[event, team, w + half]
                m, n = sizes[w], sizes[w + half]
                u = int((everyone * errors[team, w] - field[w]) * scale)
                cell = sums[:, event, team]
                cell[0] += a * (a - 1) + b * (b - 1)
                cell[1] += a * (m - 1) + b * (n - 1)
                cell[2] += m * (m - 1) + n * (n - 1)
                cell[3] += (a + b) * (a + b)
                cell[4] += (a + b) * (m + n)
                cell[5] += (m + n) * (m + n)
                cell[6] += (a - b) * u
                cell[7] += (m - n) * u
                cell[8] += (m + n) * u * u
