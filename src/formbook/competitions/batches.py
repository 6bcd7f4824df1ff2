"""Sharing a simulation among threads or machines, in batches with their own random numbers."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self, TypeVar

import numpy as np

from formbook.arrays import Shorts
from formbook.streams import Stream
from formbook.work import progress
from formbook.work.parallel import on_cluster, sent, threaded

PATHS = 4096
"""Paths in the usual batch: enough to hide Python's overhead, few enough to stay in the cache."""

SEEDS = 5
"""A simulation is this many independent runs, whose spread shows its noise."""


class Batch(NamedTuple):
    stream: Stream
    paths: int  # how many of its paths count
    run: int
    width: int = PATHS  # how many are played


@dataclass
class Sums:
    """Arrays of whole numbers, so the order in which batches are added cannot matter."""

    def add(self, other: Self) -> Self:
        for name, counts in vars(self).items():
            counts += getattr(other, name)
        return self


@dataclass
class Sample(Sums):
    """Paths kept whole, as an array of (rows, paths) for each batch."""

    batches: list[Shorts]

    def split(self, *rows: int) -> list[Shorts]:
        """All the paths, as arrays of these many rows and one of the rest."""
        return np.split(np.hstack(self.batches), np.cumsum(rows))


Total = TypeVar("Total", bound=Sums)


def run_batches(
    tally: Callable[[Batch], Total],
    sims: int,
    seed: int,
    threads: int,
    runs: int = SEEDS,
    widest: int = PATHS,
) -> Total:
    """The last batch of each of the `runs` is played whole, so one run wastes the least."""
    # Once it has freed a block this large, glibc keeps that much memory in hand, and batches no
    # longer pay for fresh pages from the system.
    np.empty(30 * 2**20, np.uint8)
    shares = [(sims + run) // runs for run in range(runs)]
    batches = list(_batches(shares, seed, widest))
    parts = sent(tally, batches) if on_cluster() else threaded(tally, batches, threads)
    with progress.stage("Simulating batches") as stage, closing(parts):
        return reduce(lambda totals, part: totals.add(part), stage.count(parts, len(batches)))


def _batches(shares: list[int], seed: int, widest: int) -> Iterator[Batch]:
    for run, share in enumerate(shares):
        done = 0
        while (left := share - done) > 0:
            width = widest if left > widest - PATHS else PATHS
            yield Batch(Stream(str(seed)) / run / done, min(width, left), run, width)
            done += width
