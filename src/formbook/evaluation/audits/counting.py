"""Count one event in simulations that share their random numbers, and the noise left over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from formbook.arrays import Counts, Floats
from formbook.competitions.batches import Batch, Sums, run_batches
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


def in_slots(simulation: Simulation, slots: Sequence[int], batch: Batch) -> Hits:
    size = len(simulation.progress.competition.teams)
    hits = Hits(np.zeros((BLOCKS, size), np.int64), np.zeros(BLOCKS, np.int64))
    for outcome in simulation.outcomes(batch):
        blocks = outcome.worlds[0, : outcome.paths].astype(np.int64) % BLOCKS
        cells = blocks * size + outcome.slots[list(slots), : outcome.paths]
        hits.counts += np.bincount(cells.ravel(), minlength=BLOCKS * size).reshape(BLOCKS, size)
        hits.paths += np.bincount(blocks, minlength=BLOCKS)
    return hits
