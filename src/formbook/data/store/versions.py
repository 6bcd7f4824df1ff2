"""Versions of records, between Polars tables and the JSON that SQLite keeps."""

import sqlite3
import zlib
from datetime import datetime
from itertools import count, repeat

import polars as pl

from formbook import __version__
from formbook.data.store.database import damaged
from formbook.data.store.kinds import Kind

INSTANT = pl.Datetime("us", "UTC")

BATCH = pl.Schema({"action": pl.String(), "clock": pl.String(), "source": pl.String()})
"""What a batch says once for all its versions."""

_RECORDED = pl.Schema({**BATCH, "recorded_at": pl.Int64()})


def read_versions(database: sqlite3.Connection | None, pool: str, kind: Kind) -> pl.DataFrame:
    """Every version of a pool's records of one kind, in the order written."""
    fields = {name: dtype for name, dtype in kind.schema.items() if name not in BATCH}
    fields |= {"record": pl.Int64(), "observed_at": pl.Int64()}
    query = (
        f"SELECT {', '.join(_RECORDED)}, checksum, (SELECT CAST(group_concat(body, char(10)) "
        "AS BLOB) FROM versions WHERE versions.batch = batches.batch) "
        "FROM batches WHERE pool = ? AND kind = ? ORDER BY batch"
    )
    found = database.execute(query, (pool, kind.name)).fetchall() if database else []
    if any(zlib.crc32(bodies or b"") != checksum for *_, checksum, bodies in found):
        raise damaged(f"{kind.name} of {pool} fail their checksum")
    if found:
        batches = pl.DataFrame([row[:-2] for row in found], _RECORDED, orient="row")
        bodies = pl.read_ndjson(b"\n".join(row[-1] for row in found), schema=fields)
        ends = pl.Series([row[-1].count(b"\n") + 1 for row in found]).cum_sum()
        of_row = ends.search_sorted(pl.int_range(bodies.height, eager=True), side="right")
        versions = bodies.hstack(batches[of_row])
    else:
        versions = pl.DataFrame(schema={**fields, **_RECORDED})
    return versions.cast({"observed_at": INSTANT, "recorded_at": INSTANT})


def append_versions(
    database: sqlite3.Connection, pool: str, kind: Kind, versions: pl.DataFrame, now: datetime
) -> None:
    """Write versions in order, as one batch for each run of the same action, clock and source."""
    for run in versions.with_columns(run=pl.struct(*BATCH).rle_id()).partition_by("run"):
        fields = [name for name in kind.schema if name not in BATCH and run[name].count()]
        body = pl.struct("record", pl.col("observed_at").cast(pl.Int64), *fields)
        text = body.struct.json_encode()
        if any(run[name].has_nulls() for name in fields):
            text = text.str.replace_all(r',"\w+":null', "")
        bodies = run.select(text).to_series().to_list()
        checksum = zlib.crc32("\n".join(bodies).encode())
        heading = (pool, kind.name, *run.select(*BATCH).row(0), _microseconds(now))
        batch = database.execute(
            "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*heading, __version__, checksum),
        ).lastrowid
        database.executemany(
            "INSERT INTO versions VALUES (?, ?, ?)", zip(repeat(batch), count(), bodies)
        )


def _microseconds(instant: datetime) -> int:
    return round(instant.timestamp() * 1e6)
