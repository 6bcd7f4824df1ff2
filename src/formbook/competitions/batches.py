"""Sharing a simulation among threads, in batches whose random numbers no thread can affect."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from formbook.streams import Stream

PATHS = 4096
"""Paths in a batch: enough to hide Python's overhead, few enough to stay in the cache."""

SEEDS = 5
"""A simulation is this many independent runs, whose spread shows its noise."""


class Batch(NamedTuple):
    stream: Stream
    paths: int  # how many of its paths count
    run: int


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

    batches: list[NDArray[np.int16]]

    def split(self, *rows: int) -> list[NDArray[np.int16]]:
        """All the paths, as arrays of these many rows and one of the rest."""
        return np.split(np.hstack(self.batches), np.cumsum(rows))


Total = TypeVar("Total", bound=Sums)


def run_batches(tally: Callable[[Batch], Total], sims: int, seed: int, threads: int) -> Total:
    # Once it has freed a block this large, glibc keeps that much memory in hand, and batches no
    # longer pay for fresh pages from the system.
    np.empty(30 * 2**20, np.uint8)
    batches = _batches(sims, seed)
    with ThreadPoolExecutor(threads) as pool:
        totals: Total | None = None
        # A few batches at a time keep memory flat and let an interrupt through.
        while work := list(islice(batches, 32 * threads)):
            for part in pool.map(tally, work):
                totals = part if totals is None else totals.add(part)
    assert totals is not None
    return totals


def _batches(sims: int, seed: int) -> Iterator[Batch]:
    for run in range(SEEDS):
        share = (sims + run) // SEEDS
        for done in range(0, share, PATHS):
            yield Batch(Stream(str(seed)) / run / done, min(PATHS, share - done), run)
