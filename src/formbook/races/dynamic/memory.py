"""Fading sums by key, such as how an athlete has done at a venue."""

import math
from dataclasses import dataclass, field

import numpy as np

from formbook.arrays import Floats, Integers
from formbook.compiled import kernel
from formbook.data.fingerprints import Hashes


@dataclass
class Memory:
    days: float  # in which a value fades by a factor of e
    keys: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))
    sums: Floats = field(default_factory=lambda: np.empty((0, 3)))  # total, weight and their day

    def recall(self, keys: Hashes, day: Floats, values: Floats | None = None) -> Floats:
        """For each row, the total and the weight of its key's values from earlier days.

        The rows' own values, where they are given and not NaN, are then remembered.
        """
        if values is None:
            return self._read(keys, day)
        distinct = np.unique(keys)
        slots = np.searchsorted(self.keys, distinct)
        new = np.append(self.keys, np.uint64(1))[slots] != distinct
        known = self.keys = np.insert(self.keys, slots[new], distinct[new])
        sums = self.sums = np.insert(self.sums, slots[new], (0, 0, -np.inf), axis=0)
        recalled = np.empty((2, len(keys)))
        _recall(sums, np.searchsorted(known, keys), day, values, float(self.days), recalled)
        return recalled

    def _read(self, keys: Hashes, day: Floats) -> Floats:
        if not len(self.keys):
            return np.zeros((2, len(keys)))
        slots = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        sums = self.sums[slots].T
        kept = np.exp(np.minimum(sums[2] - day, 0) / self.days) * (self.keys[slots] == keys)
        return np.asarray(sums[:2] * kept)

    def forget(self, since: float) -> None:
        kept = self.sums[:, 2] >= since
        self.keys, self.sums = self.keys[kept], self.sums[kept]


@kernel
def _recall(
    sums: Floats, slots: Integers, day: Floats, values: Floats, days: float, recalled: Floats
) -> None:
    first = 0
    for row in range(len(slots)):
        entry = sums[slots[row]]
        kept = math.exp(min(entry[2] - day[row], 0.0) / days)
        entry[0], entry[1], entry[2] = entry[0] * kept, entry[1] * kept, max(entry[2], day[row])
        recalled[0, row], recalled[1, row] = entry[0], entry[1]
        if row + 1 == len(slots) or day[row + 1] != day[row]:
            for same_day in range(first, row + 1):
                if not math.isnan(values[same_day]):
                    sums[slots[same_day], 0] += values[same_day]
                    sums[slots[same_day], 1] += 1
            first = row + 1
