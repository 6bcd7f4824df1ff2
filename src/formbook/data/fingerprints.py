"""Hashes of rows that are the same on every machine and with every version of Polars."""

from hashlib import blake2b

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.data.columns import content
from formbook.data.matches import SCHEMA

Hashes = NDArray[np.uint64]

_CONTENT = content(SCHEMA)


def mix(bits: Hashes) -> Hashes:
    """MurmurHash3's finaliser, which spreads every bit over all 64."""
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        bits = (bits ^ (bits >> np.uint64(33))) * np.uint64(multiplier)
    return bits ^ (bits >> np.uint64(33))


def of_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")


def of_column(column: pl.Series) -> Hashes:
    """A hash for each value, and 0 for a null."""
    if column.dtype == pl.String:
        words = column.drop_nulls().unique()
        table = np.array([*map(of_text, words), 0], np.uint64)
        codes = column.cast(pl.Enum(words)).to_physical().cast(pl.Int64).fill_null(-1)
        return table[codes.to_numpy()]
    numbers = column.to_physical().cast(pl.Float64).fill_null(0).to_numpy()
    return mix(numbers.view(np.uint64) + np.uint64(1)) * column.is_not_null().to_numpy()


def of_rows(matches: pl.DataFrame, columns: list[str] = _CONTENT) -> Hashes:
    """What each row says, wherever it came from. Their sum identifies a set of rows."""
    total = np.zeros(matches.height, np.uint64)
    for name in columns:
        if matches[name].count():
            total += mix(of_column(matches[name]) * np.uint64(of_text(name) | 1))
    return mix(total)
