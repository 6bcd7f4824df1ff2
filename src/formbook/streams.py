"""Counter-based random numbers: each depends on its name and position, never on what ran before.

So threads cannot change a result, and two simulations that differ in one match share the
random numbers of all the others.
"""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from formbook.arrays import Floats, Singles
from formbook.compiled import kernel


@dataclass(frozen=True)
class Stream:
    name: str

    def __truediv__(self, part: object) -> "Stream":
        return Stream(f"{self.name}/{part}")

    @property
    def key(self) -> np.uint64:
        digest = blake2b(self.name.encode(), digest_size=8).digest()
        return np.uint64(int.from_bytes(digest, "little"))

    def uniform(self, rows: int, columns: int) -> Singles:
        """Numbers in [0, 1)."""
        pairs = np.empty((2, (rows * columns + 1) // 2), np.float32)
        fill_uniform(self.key, 0, pairs[0], pairs[1])
        return pairs.ravel()[: rows * columns].reshape(rows, columns)

    def normal(self, rows: int, columns: int) -> Floats:
        """Standard normal numbers, by Box and Muller's transform."""
        radius, angle = self.uniform(2, rows * columns).astype(np.float64)
        draws = np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)
        return np.reshape(draws, (rows, columns))

    def generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.Philox(int(self.key)))


@kernel
def fill_uniform(key: np.uint64, start: int, first: Singles, second: Singles) -> None:
    """Two 24-bit uniforms from each output of SplitMix64, from position `start` on."""
    for i in range(len(first)):
        bits = key + np.uint64(start + i) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        first[i] = np.float32(np.int32(bits >> np.uint64(40))) * np.float32(2.0**-24)
        second[i] = np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24)
