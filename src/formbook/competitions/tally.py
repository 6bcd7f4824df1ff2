"""Counts over simulated paths, and the chances, intervals and noise that follow from them."""

from dataclasses import dataclass

import numpy as np

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.batches import SEEDS, Sums
from formbook.competitions.bracket import THIRD_PLACE
from formbook.competitions.intervals import Evidence, intervals
from formbook.competitions.places import ordinal
from formbook.competitions.strengths import WORLDS, Form
from formbook.competitions.tournament import Tournament
from formbook.compiled import kernel

_UNIT = 1024
"""Edges are counted in whole steps, this many to a unit of log rate."""


@dataclass
class Tally(Sums):
    """`hits` and `paths` are kept by seed, and the rest are sums over all worlds.

    A world has c hits among its m paths, and a mirrored pair of worlds C among M. A team's edge u
    is the error of its rating less that of its rivals, weighted by their hits.
    """

    hits: Counts  # (SEEDS, events, teams)
    paths: Counts  # (SEEDS,)
    pairs: Counts  # c (c - 1), c (m - 1) and m (m - 1)
    moments: Counts  # C², C M and M²
    edges: Counts  # c u, m u and m u²
    meetings: Counts  # (rounds, teams, teams)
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


class Scorer:
    """Which seats count toward which events: group places, rounds reached and the title."""

    def __init__(self, tournament: Tournament) -> None:
        bracket = tournament.bracket
        seats: dict[str, list[int]] = {}
        for group in tournament.groups:
            for position, seat in enumerate(group, 1):
                seats.setdefault(place_event(position), []).append(seat)
        # A team with a bye has reached the rounds that it skips.
        since: dict[int, int] = {}
        for depth, stage in enumerate(bracket.main):
            for pairing in stage.pairings:
                since[pairing.winner] = since[pairing.loser] = depth + 1
            for seat in stage.entering:
                for passed in bracket.main[since.get(seat, 0) : depth + 1]:
                    seats.setdefault(f"reach_{passed.key}", []).append(seat)
        if bracket.champion is not None:
            seats["champion"] = [bracket.champion]
        for stage in bracket.stages:
            if stage.placing:
                event = stage.key if stage.key == THIRD_PLACE else f"win_{stage.key}"
                seats[event] = [pairing.winner for pairing in stage.pairings]

        self.events, self.teams, self.rounds = list(seats), len(tournament.teams), len(bracket.main)
        self.seats = seats
        if tournament.groups and bracket.main:
            self.seats = seats | {"advance_groups": seats[f"reach_{bracket.main[0].key}"]}
        self._credits = np.array([(e, s, 0) for e, rows in enumerate(seats.values()) for s in rows])
        meetings = [
            (r, *tie.seats) for r, stage in enumerate(bracket.main) for tie in stage.pairings
        ]
        self._meetings = np.array(meetings, np.intp).reshape(-1, 3)

    def tally(
        self, seats: Shorts, form: Form, paths: int, seed: int, stakes: tuple[Counts, Counts]
    ) -> Tally:
        """Count the first `paths` paths of a batch that belongs to one of the runs."""
        worlds = (np.arange(seats.shape[1]) % WORLDS).astype(np.int16)
        c = np.zeros((len(self.events), self.teams, WORLDS), np.int16)
        histogram(self._credits, seats, worlds[None], paths, c)
        meetings = np.zeros((self.rounds, self.teams, self.teams), np.int16)
        histogram(self._meetings, seats, seats, paths, meetings)

        m = np.bincount(worlds[:paths], minlength=WORLDS)
        hits, runs = np.zeros((SEEDS, *c.shape[:2]), np.int64), np.zeros(SEEDS, np.int64)
        hits[seed], runs[seed] = c.sum(axis=2, dtype=np.int16), paths
        errors = np.rint(np.log(form.attack / form.leak, dtype=np.float64) * _UNIT / 2)
        sums = np.zeros((9, *c.shape[:2]), np.int64)
        _sum_worlds(c, m, hits[seed], errors, sums)
        return Tally(hits, runs, sums[:3], sums[3:6], sums[6:], meetings.astype(np.int64), *stakes)


def place_event(position: int) -> str:
    return f"finish_{ordinal(position)}_group"


@kernel
def histogram(cells: Indices, first: Shorts, second: Shorts, paths: int, counts: Shorts) -> None:
    """For each cell (k, a, b), count the pairs that rows a and b hold into counts[k]."""
    for cell in range(len(cells)):
        table, a, b = counts[cells[cell, 0]], first[cells[cell, 1]], second[cells[cell, 2]]
        for path in range(paths):
            table[np.uint16(a[path]), np.uint16(b[path])] += 1


@kernel
def _sum_worlds(counts: Shorts, sizes: Counts, hits: Counts, errors: Floats, sums: Counts) -> None:
    """Fill `sums` with a tally's pairs, moments and edges."""
    half = len(sizes) // 2
    for event in range(len(hits)):
        field, everyone = np.zeros(half), 0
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
                terms = (
                    a * (a - 1) + b * (b - 1),
                    a * (m - 1) + b * (n - 1),
                    m * (m - 1) + n * (n - 1),
                    (a + b) * (a + b),
                    (a + b) * (m + n),
                    (m + n) * (m + n),
                    (a - b) * u,
                    (m - n) * u,
                    (m + n) * u * u,
                )
                for k in range(len(terms)):
                    sums[k, event, team] += terms[k]
