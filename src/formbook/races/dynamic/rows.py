"""Races as arrays, with all that needs no model worked out once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from formbook.arrays import Floats, Integers
from formbook.data.athletes import name_key
from formbook.data.fingerprints import Hashes, mix, of_text
from formbook.data.races import INDIVIDUAL
from formbook.races.dynamic.skills import RANKED, SLOW, UNRANKED, Finishes
from formbook.races.model import head_start

LEAD_SECONDS = 40.0
"""What a unit of `head_start` usually is, in a biathlon pursuit."""


@dataclass(frozen=True)
class Rows:
    """The starters of whole races, or one start list."""

    frame: pl.DataFrame
    field: float = 0  # the size of the field, if a start list is only a part of it

    def column(self, name: str) -> Floats:
        return self.frame[name].to_physical().to_numpy().astype(np.float64)

    def numbers(self, expression: pl.Expr) -> Floats:
        values = self.frame.with_columns(value=expression.cast(pl.Float64))["value"]
        return values.to_numpy(writable=True)

    @cached_property
    def race(self) -> Integers:
        return self.frame["race_id"].rle_id().to_numpy().astype(np.int64)

    @cached_property
    def bounds(self) -> Integers:
        return np.searchsorted(self.race, np.arange(self.race[-1] + 2))

    @cached_property
    def disciplines(self) -> list[str]:
        """By race."""
        return [self.frame["discipline"][first] for first in self.bounds[:-1].tolist()]

    @cached_property
    def day(self) -> Floats:
        return self.column("date")

    @cached_property
    def weight(self) -> Floats:
        """Each row's part in its field."""
        return self.column("p_start") + 1e-9 if "p_start" in self.frame else np.ones(len(self.race))

    def key(self, *columns: str) -> Hashes:
        """A hash of these columns, and 0 where the last is not known."""
        if columns not in self._keys:
            total = np.zeros(self.frame.height, np.uint64)
            for column in columns:
                total = mix(total + self._hashes[column])
            self._keys[columns] = total * (self._hashes[columns[-1]] != 0)
        return self._keys[columns]

    @cached_property
    def _keys(self) -> dict[tuple[str, ...], Hashes]:
        return {}

    @cached_property
    def _hashes(self) -> dict[str, Hashes]:
        hashes = {name: _hashed(self.frame[name]) for name in ("athlete", "discipline", "nation")}
        return hashes | {"venue": _hashed(self.frame["venue"], _venue_hash)}

    def centred(self, values: Floats) -> Floats:
        """Values less their field's mean."""
        mean = np.bincount(self.race, values * self.weight) / np.bincount(self.race, self.weight)
        return values - mean[self.race]

    def standing(self, values: Floats) -> Floats:
        """One more than the number of rivals expected to start with a higher value."""
        order = np.lexsort((-values, self.race))  # which leaves `race` as it is
        ahead = np.cumsum(self.weight[order]) - self.weight[order]
        ahead -= ahead[self.bounds[:-1]][self.race]
        level = np.append(0, (np.diff(values[order]) != 0) | (np.diff(self.race) != 0)).cumsum()
        standing = np.empty(len(values))
        standing[order] = 1 + (np.bincount(level, ahead) / np.bincount(level))[level]
        return standing

    @cached_property
    def bib(self) -> Floats:
        """The rank of each start number; NaN in a race that lacks most of them."""
        ranks = self._order("bib")
        return np.maximum(ranks, np.fmin(self.column("bib"), self.field)) if self.field else ranks

    @cached_property
    def head_start(self) -> Floats:
        """NaN outside a pursuit with a known start order."""
        return head_start(self._order("start_place"), self.size)

    @cached_property
    def lead(self) -> Floats:
        """The time in hand on a pursuit's middle starter, or else what its place usually gives."""
        if not self.frame["gap"].count():
            return self.head_start
        seconds = self.numbers(pl.col("gap").median().over("race_id") - pl.col("gap"))
        lead = seconds / LEAD_SECONDS
        return np.where(np.isnan(lead + self.head_start), self.head_start, lead)

    @cached_property
    def team(self) -> Integers:
        """A number for each row's team, rising from row to row. An athlete alone has their own."""
        if not self.frame["team"].count():
            return np.arange(self.frame.height)
        entrant = pl.struct("race_id", pl.coalesce("team", "athlete"))
        return self.numbers(entrant.rle_id()).astype(np.int64)

    @cached_property
    def size(self) -> Floats:
        return np.diff(self.bounds)[self.race].astype(np.float64)

    @cached_property
    def at_home(self) -> Floats:
        at_home = self.frame["nation"] == self.frame["country"]
        return np.nan_to_num(at_home.to_numpy().astype(np.float64))

    @cached_property
    def finishes(self) -> Finishes:
        ranked = pl.col("place").is_not_null()
        slow = pl.col("status").is_in(["lapped", "eliminated"])
        outcome = pl.when(ranked).then(RANKED).when(slow).then(SLOW).otherwise(UNRANKED)
        # A time counts only where the order of the times is that of the places.
        agree = pl.corr("place", "time", method="spearman").over("race_id").fill_nan(0) > 0.9
        agree &= INDIVIDUAL
        return Finishes(
            self.numbers(outcome).astype(np.int64),
            self.numbers(pl.col("place").rank().over("race_id")),
            self._standardised(pl.when(ranked, agree).then("time")),
            self._standardised(pl.when(ranked, INDIVIDUAL).then("course_time")),
        )

    def _order(self, column: str) -> Floats:
        if not self.frame[column].count():
            return np.full(self.frame.height, np.nan)
        given = pl.col(column).count() > 0.6 * pl.len()
        rank = pl.col(column).fill_null(2**30).rank()
        return self.numbers(pl.when(given).then(rank).over("race_id"))

    def _standardised(self, seconds: pl.Expr) -> Floats:
        """Distance from the median in robust deviations. A slow time tells ever less."""
        table = self.frame.select("race_id", t=seconds)
        time = pl.col("t")
        width = (time.quantile(0.75, "linear") - time.quantile(0.25, "linear")) / 1.35
        z = table.select(((time.median() - time) / (width + 1e-9)).over("race_id")).to_numpy()[:, 0]
        return np.clip(np.where(z > 0, z, -2 * np.log1p(np.abs(z) / 2)), -4, 4)


@lru_cache(maxsize=2**16)
def _hash(text: str | None) -> int:
    return of_text(text) if text else 0


@lru_cache(maxsize=2**12)
def _venue_hash(venue: str | None) -> int:
    return _hash(" ".join(name_key(venue or "")))


def _hashed(texts: pl.Series, hashed: Callable[[str | None], int] = _hash) -> Hashes:
    return np.fromiter(map(hashed, texts.to_list()), np.uint64, len(texts))
