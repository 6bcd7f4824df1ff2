"""Read and append versions of records, converting between Polars tables and SQLite's JSON."""

import sqlite3
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from io import BytesIO
from itertools import groupby, pairwise

import polars as pl

from formbook import __version__
from formbook.data.store.database import damaged
from formbook.data.store.kinds import Kind

INSTANT = pl.Datetime("us", "UTC")

_HEADING = ("action", "clock", "source")  # what a batch says once for all its versions
_BATCH = {**dict.fromkeys(_HEADING, pl.String()), "recorded_at": pl.Int64(), "size": pl.Int64()}
_LONG = 200  # rows from which Parquet is read faster than JSON
_ROWS_A_STATEMENT = 500


def read_versions(database: sqlite3.Connection | None, pool: str, kind: Kind) -> pl.DataFrame:
    """Every version of a pool's records of one kind, in the order written."""
    fields = {name: dtype for name, dtype in kind.schema.items() if name not in _HEADING}
    fields |= {"record": pl.Int64(), "observed_at": pl.Int64()}
    parts, found = [pl.DataFrame(schema=fields)], []
    if database:
        query = f"SELECT {', '.join(_BATCH)}, batch FROM batches WHERE pool = ? AND kind = ?"
        found = database.execute(f"{query} ORDER BY batch", (pool, kind.name)).fetchall()
        parts += _bodies(database, [row[-1] for row in found], fields)
    bodies = pl.concat(parts, how="diagonal").select(*fields)
    batches = pl.DataFrame([row[:-1] for row in found], _BATCH, orient="row")
    if batches["size"].sum() != bodies.height:
        raise damaged(f"{kind.name} of {pool} are missing")
    rows = pl.int_range(bodies.height, eager=True)
    headings = batches.drop("size")[batches["size"].cum_sum().search_sorted(rows, side="right")]
    return bodies.hstack(headings).cast({"observed_at": INSTANT, "recorded_at": INSTANT})


def _bodies(
    database: sqlite3.Connection, batches: list[int], fields: dict[str, pl.DataType]
) -> Iterator[pl.DataFrame]:
    """The rows of some batches. Neighbours that have no sound copy are parsed together."""

    def sound(query: str, batch: int) -> bytes | None:
        checksum, data = database.execute(query, (batch,)).fetchone() or (None, None)
        return data if isinstance(data, bytes) and zlib.crc32(data) == checksum else None

    def lines(batch: int) -> bytes:
        query = (
            "SELECT checksum, CAST(group_concat(body, char(10)) AS BLOB) "
            "FROM batches JOIN versions USING (batch) WHERE batch = ?"
        )
        if not (text := sound(query, batch)):
            raise damaged(f"batch {batch} fails its checksum")
        return text

    copies = {b: sound("SELECT checksum, parquet FROM copies WHERE batch = ?", b) for b in batches}
    for copied, run in groupby(batches, key=lambda batch: copies[batch] is not None):
        if copied:
            yield from (pl.read_parquet(copy) for batch in run if (copy := copies[batch]))
        else:
            yield pl.read_ndjson(b"\n".join(map(lines, run)), schema=fields)


def _json_lines(rows: pl.DataFrame) -> bytes:
    """One object a line, without its nulls. Inside a string, these quotes would be escaped."""
    rows.write_ndjson(file := BytesIO())
    file.truncate(file.tell() - 1)
    text = file.getvalue()
    for column in rows:
        if column.has_nulls():
            text = text.replace(f',"{column.name}":null'.encode(), b"")
    return text


def append_versions(
    database: sqlite3.Connection, pool: str, kind: Kind, versions: pl.DataFrame, now: datetime
) -> None:
    """Write versions in order, as one batch for each run of the same action, clock and source."""
    starts = pl.any_horizontal(pl.col(_HEADING).ne_missing(pl.col(_HEADING).shift())).arg_true()
    for start, end in pairwise([*versions.select(starts).to_series(), versions.height]):
        run = versions[start:end]
        fields = [name for name in kind.schema if name not in _HEADING and run[name].count()]
        rows = run.select("record", pl.col("observed_at").cast(pl.Int64), *fields)
        text = _json_lines(rows)
        heading = (pool, kind.name, *run.select(_HEADING).row(0), round(now.timestamp() * 1e6))
        batch = database.execute(
            "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*heading, __version__, rows.height, zlib.crc32(text)),
        ).lastrowid
        _insert_bodies(database, batch, text.decode().split("\n"))
        if rows.height >= _LONG:
            rows.write_parquet(file := BytesIO(), compression="lz4", statistics=False)
            copy = file.getvalue()
            database.execute("INSERT INTO copies VALUES (?, ?, ?)", (batch, zlib.crc32(copy), copy))


def _insert_bodies(database: sqlite3.Connection, batch: int | None, bodies: list[str]) -> None:
    """Many rows a statement, which is three times as fast as `executemany`."""
    for start in range(0, len(bodies), _ROWS_A_STATEMENT):
        some = bodies[start : start + _ROWS_A_STATEMENT]
        database.execute(_insertion(len(some)), (batch, start, *some))


@cache
def _insertion(rows: int) -> str:
    return "INSERT INTO versions VALUES " + ",".join(f"(?1, ?2 + {k}, ?)" for k in range(rows))
