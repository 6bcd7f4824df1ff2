"""The results of the store's commands: counts of changes, and lists of records."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from formbook.data.conflicts import describe
from formbook.data.store.kinds import RESULTS, Kind
from formbook.results import Result, plain

BACKFILLED = (pl.col("clock") == "backfilled") & (pl.col("observed_at") < pl.col("recorded_at"))

_SHOWN = 10


@dataclass(frozen=True)
class ChangeCounts:
    """How many records of one kind were added, changed or retracted."""

    kind: str
    new: int
    changed: int
    retracted: int
    unchanged: int
    overruled: int  # rows left out because they were corrected or retracted earlier
    backfilled: int
    first: date | None
    last: date | None
    rows: tuple[str, ...]  # the records in words, when they are few

    @property
    def altered(self) -> int:
        return self.new + self.changed + self.retracted

    def __str__(self) -> str:
        counts = {
            "new": self.new,
            "changed": self.changed,
            "retracted": self.retracted,
            "already stored": self.unchanged,
        }
        said = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        span = f" ({self.first} to {self.last})" if self.first and not self.rows else ""
        lines = [f"{self.kind}: {said or 'nothing new'}{span}.", *(f"  {row}" for row in self.rows)]
        if self.backfilled:
            lines.append(f"  {self.backfilled:,} backfilled: known from the end of their day.")
        if self.overruled:
            lines.append(
                f"  {self.overruled:,} left out: corrected or retracted since first added. "
                "`formbook correct` would restore them."
            )
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class ChangeSummary(Result):
    """What one command did to a pool.

    Attributes:
        pool: The pool's name.
        tallies: For each kind of record, how many were `new`, `changed`, `retracted` or
            `unchanged`.
        new_pool: Whether this command created the pool.
        failures: The files or feeds that could not be fetched, and the matches left out, with why.

    Example:
        >>> added = fb.add("Kenya 1-0 Mali", pool="men-international", date="2026-12-20")
        >>> added.to_frame()["new"][0]
        1
    """

    pool: str
    tallies: tuple[ChangeCounts, ...]
    new_pool: bool = False
    failures: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        """One row of counts for each kind of record."""
        return pl.DataFrame(self.tallies).drop("rows", strict=False)

    def to_dict(self) -> dict[str, Any]:
        stored = plain(self.tallies)
        failures = {"failures": list(self.failures)} if self.failures else {}
        return {"pool": self.pool, "new_pool": self.new_pool, "stored": stored, **failures}

    def __repr__(self) -> str:
        pool = f"{self.pool} (a new pool)" if self.new_pool else self.pool
        lines = [*self.failures, *(f"{pool}, {each}" for each in self.tallies)]
        return "\n".join(lines) or f"{pool}: up to date."


@dataclass(frozen=True, repr=False)
class StoredRecords(Result):
    """Stored records, their versions, or a summary of the pools.

    Attributes:
        rows: One row for each record or version. In a summary, one for each pool and kind of
            record.

    Example:
        >>> "pool" in fb.stored().rows
        True
    """

    rows: pl.DataFrame

    def to_frame(self) -> pl.DataFrame:
        return self.rows

    def to_dict(self) -> dict[str, Any]:
        rows = self.rows.with_columns(
            pl.selectors.date().cast(pl.String),
            pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"),
        )
        return {"rows": rows.to_dicts()}


def in_words(kind: Kind, row: dict[str, Any]) -> str:
    """A record on one line."""
    if kind is RESULTS:
        remarks: list[Any] = [
            row["status"] not in ("played", "scheduled") and row["status"],
            row["extra_time"] and "after extra time",
            row["shootout_winner"] and f"{row['shootout_winner']} won on penalties",
        ]
        return ", ".join([describe(row), *filter(None, remarks)])
    hidden = ("reply", "folded", "note", "finishers_only")
    shown = (name for name in kind.content if name not in hidden)
    return ", ".join(f"{name} {row[name]}" for name in shown if row[name] is not None)


def count_changes(
    kind: Kind,
    before: pl.DataFrame,
    after: pl.DataFrame,
    versions: pl.DataFrame,
    offered: int,
    overruled: int,
) -> ChangeCounts:
    """Compare the records that some versions touch, before and after."""
    retracted = before.join(after, "record", "anti")
    altered = after
    if before.height:
        altered = after.join(before, ["record", *kind.content], "anti", nulls_equal=True)
    if kind is RESULTS:  # A match that ships with Formbook is retracted by a void row.
        voided = pl.col("source") == "retract"
        offered -= altered.filter(voided, "typed").height
        retracted, altered = pl.concat([retracted, altered.filter(voided)]), altered.filter(~voided)
        # One that a provider deletes may be both withdrawn and voided.
        retracted = retracted.filter(~(voided & pl.struct(kind.key[:3]).is_duplicated()))
    changed = altered.join(before, "record", "semi").height
    listed = pl.concat([altered, retracted])
    few = listed.sort("record").to_dicts() if listed.height <= _SHOWN else []
    first, last = listed.select(first=pl.col("date").min(), last=pl.col("date").max()).row(0)
    return ChangeCounts(
        kind=kind.name,
        new=altered.height - changed,
        changed=changed,
        retracted=retracted.height,
        unchanged=max(offered - altered.height - overruled, 0),
        overruled=overruled,
        backfilled=versions.select(pl.col("record").filter(BACKFILLED).n_unique()).item(),
        first=first,
        last=last,
        rows=tuple(in_words(kind, row) for row in few),
    )
