"""Counts over simulated paths, and the chances, intervals and noise that follow from them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from formbook.arrays import Counts, Floats, Indices, Shorts
from formbook.competitions.batches import SEEDS, Sums
from formbook.competitions.bracket import THIRD_PLACE
from formbook.competitions.places import ordinal
from formbook.competitions.strengths import WORLDS
from formbook.competitions.tournament import Tournament
from formbook.compiled import kernel

COVERAGE = 0.9


@dataclass
class Tally(Sums):
    """With c the hits among the m paths of a world, and C and M the same for a mirrored pair of
    worlds, `hits` and `paths` are kept by seed and the rest are sums over all worlds.
    """

    hits: Counts  # (SEEDS, events, teams)
    paths: Counts  # (SEEDS,)
    hit_pairs: Counts  # c (c - 1)
    path_pairs: Counts  # m (m - 1)
    moments: Counts  # C², C M and M²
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

    def interval(self, event: int, team: int) -> tuple[float, float] | None:
        """Where the chance would lie if the ratings were known. None when paths are too few.

        Two paths of one world agree more often than two of different worlds, by exactly the
        variance of the chance between worlds. The chance is taken to be Φ of a normal variable,
        with the correlation r that gives this variance by Plackett's integral.
        """
        if self.path_pairs[0] < 10 * self.paths.sum():
            return None
        p = float(self.hits[:, event, team].sum() / self.paths.sum())
        if p in (0, 1):
            return p, p
        normal, variance = NormalDist(), self.hit_pairs[event, team] / self.path_pairs[0] - p**2
        z, tail = normal.inv_cdf(p), normal.inv_cdf(0.5 + COVERAGE / 2)
        edges = np.linspace(0, 0.9, 181)
        middles = (edges[1:] + edges[:-1]) / 2
        density = np.exp(-(z**2) / (1 + middles)) / (2 * np.pi * np.sqrt(1 - middles**2))
        r = float(np.interp(variance, np.append(0, np.cumsum(density) * edges[1]), edges))
        low, high = (normal.cdf((z + s * tail * r**0.5) / (1 - r) ** 0.5) for s in (-1, 1))
        return min(low, p), max(high, p)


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

    def tally(self, seats: Shorts, paths: int, seed: int, stakes: tuple[Counts, Counts]) -> Tally:
        """Count the first `paths` paths of a batch that belongs to one of the runs."""
        worlds = (np.arange(seats.shape[1]) % WORLDS).astype(np.int16)
        c = np.zeros((len(self.events), self.teams, WORLDS), np.int16)
        histogram(self._credits, seats, worlds[None], paths, c)
        meetings = np.zeros((self.rounds, self.teams, self.teams), np.int16)
        histogram(self._meetings, seats, seats, paths, meetings)

        m = np.bincount(worlds[:paths], minlength=WORLDS).astype(np.int16)
        both, size = np.add(*np.split(c, 2, axis=2)), np.add(*np.split(m, 2))
        hits, runs = np.zeros((SEEDS, *c.shape[:2]), np.int64), np.zeros(SEEDS, np.int64)
        hits[seed], runs[seed] = both.sum(axis=2), paths
        moments = (both * both).sum(axis=2), (both * size).sum(axis=2), (size * size).sum()
        return Tally(
            hits,
            runs,
            (c * (c - 1)).sum(axis=2, dtype=np.int64),
            (m * (m - 1)).sum(keepdims=True, dtype=np.int64),
            np.array(np.broadcast_arrays(*moments), np.int64),
            meetings.astype(np.int64),
            *stakes,
        )


def place_event(position: int) -> str:
    return f"finish_{ordinal(position)}_group"


@kernel
def histogram(cells: Indices, first: Shorts, second: Shorts, paths: int, counts: Shorts) -> None:
    """For each cell (k, a, b), count the pairs that rows a and b hold into counts[k]."""
    for cell in range(len(cells)):
        table, a, b = counts[cells[cell, 0]], first[cells[cell, 1]], second[cells[cell, 2]]
        for path in range(paths):
            table[np.uint16(a[path]), np.uint16(b[path])] += 1
