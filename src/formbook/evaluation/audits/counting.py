"""Counting one event in simulations that share their random numbers, and the noise left over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from formbook.arrays import Counts, Floats
from formbook.competitions.batches import Batch, Sums, run_batches
from formbook.competitions.leagues.simulation import SeasonSimulation
from formbook.competitions.simulation import Simulation
from formbook.competitions.strengths import WORLDS

BLOCKS = WORLDS // 2
"""Path p is in block p % BLOCKS. Paths that share or mirror a draw of the ratings share a block."""


@dataclass
class Hits(Sums):
    counts: Counts  # (block, team)
    paths: Counts  # (block,)

    @property
    def chances(self) -> Floats:
        return np.divide(self.counts.sum(axis=0), self.paths.sum())

    def less(self, other: "Hits") -> tuple[Floats, Floats]:
        """Each team's difference in chance, and its standard error between independent blocks."""
        change = self.chances - other.chances
        scatter = self.counts - other.counts - np.outer(self.paths, change)
        variance = np.square(scatter).sum(axis=0) * BLOCKS / (BLOCKS - 1)
        return change, np.sqrt(variance) / self.paths.sum()


class Share(NamedTuple):
    """One model's part of a simulation."""

    tally: Callable[[Batch], Hits]
    sims: int
    seed: int


def play(shares: Sequence[Share], threads: int) -> Hits:
    return reduce(Hits.add, (run_batches(*share, threads, runs=1) for share in shares))


def in_seats(simulation: Simulation, seats: Sequence[int], batch: Batch) -> Hits:
    teams = simulation.play(batch.stream)[0][list(seats), : batch.paths]
    paths = np.broadcast_to(np.arange(batch.paths), teams.shape)
    return _hits(
        teams.ravel().astype(np.int64), paths.ravel(), len(simulation.tournament.teams), batch
    )


def in_places(simulation: SeasonSimulation, zone: tuple[int, int], batch: Batch) -> Hits:
    places = simulation.play(batch)[1][:, : batch.paths] + 1
    teams, paths = np.nonzero((zone[0] <= places) & (places <= zone[1]))
    return _hits(teams, paths, len(places), batch)


def _hits(teams: Counts, paths: Counts, size: int, batch: Batch) -> Hits:
    counts = np.bincount(paths % BLOCKS * size + teams, minlength=BLOCKS * size)
    played = np.bincount(np.arange(batch.paths) % BLOCKS, minlength=BLOCKS)
    return Hits(counts.reshape(BLOCKS, size), played)
