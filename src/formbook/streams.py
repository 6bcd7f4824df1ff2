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
        radius, angle = self.uniform(2, rows * columns)
        draws = np.empty(rows * columns)
        _box_muller(radius, angle, draws)
        return draws.reshape(rows, columns)

    def generator(self) -> "np.random.Generator":  # quoted, as the module is slow to import
        return np.random.Generator(np.random.Philox(int(self.key)))


@kernel
def fill_uniform(key: np.uint64, start: int, first: Singles, second: Singles) -> None:
    """Two 24-bit uniforms from each output of SplitMix64, from position `start` on."""
    step = np.uint64(0x9E3779B97F4A7C15)
    state = key + np.uint64(start) * step
    for i in range(len(first)):
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state += step
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        first[i] = np.float32(np.int32(bits >> np.uint64(40))) * np.float32(2.0**-24)
        second[i] = np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24)


@kernel
def _box_muller(radius: Singles, angle: Singles, draws: Floats) -> None:
    """sqrt(-2 log(1 - radius)) cos(2 pi angle), by series that the processor can vectorise."""
    for i in range(len(draws)):
        bits = np.float32(np.float32(1) - radius[i]).view(np.int32)
        power = np.int32(bits - 0x3F3504F3) >> 23  # leaves a factor from sqrt(1 / 2) to sqrt(2)
        factor = np.float64(np.int32(bits - (power << 23)).view(np.float32))
        z, turn = (factor - 1) / (factor + 1), 2 * np.pi * (abs(angle[i] - 0.5) - 0.25)
        log, cosine = 0.0, 1.0
        for k in range(6, 0, -1):
            log = 2 / (2 * k - 1) + z * z * log
            cosine = 1 - turn * turn * (1 / (2 * k * (2 * k + 1))) * cosine
        draws[i] = np.sqrt(-2 * (np.int32(power) * 0.6931471805599453 + z * log)) * turn * cosine
