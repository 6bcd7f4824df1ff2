"""The SQLite file: its schema, its transactions, and what its failures mean to a user."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from formbook.data.home import home
from formbook.errors import FormbookError

SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Form")
PATIENCE = 120.0  # seconds to wait for another process

# New columns and new kinds of record are only new JSON, and leave the schema version alone.
_SCHEMA = (
    """CREATE TABLE batches (
        batch INTEGER PRIMARY KEY,
        pool TEXT NOT NULL,
        kind TEXT NOT NULL,
        action TEXT NOT NULL,         -- add, correct, rename, restate or retract
        clock TEXT NOT NULL,          -- where observed_at came from: true, stated or backfilled
        source TEXT NOT NULL,
        recorded_at INTEGER NOT NULL, -- like observed_at, microseconds since 1970 UTC
        release TEXT NOT NULL,
        size INTEGER NOT NULL,
        checksum INTEGER NOT NULL     -- CRC-32 of the bodies, in order, joined by line feeds
    )""",
    """CREATE TABLE versions (
        batch INTEGER NOT NULL REFERENCES batches,
        position INTEGER NOT NULL,
        body TEXT NOT NULL,           -- a JSON object; an absent field is null
        PRIMARY KEY (batch, position)
    ) WITHOUT ROWID""",
    """CREATE TABLE copies (          -- a long batch again, in a form that is quicker to read
        batch INTEGER PRIMARY KEY REFERENCES batches,
        checksum INTEGER NOT NULL,
        parquet BLOB NOT NULL
    )""",
    """CREATE VIEW timeline AS SELECT
        pool, kind, json_extract(body, '$.record') AS record, action,
        json_extract(body, '$.date') AS valid_on,
        datetime(json_extract(body, '$.observed_at') / 1000000, 'unixepoch') AS observed_at,
        clock, source, body
    FROM batches JOIN versions USING (batch)""",
    *(
        f"CREATE TRIGGER {table}_refuse_{verb} BEFORE {verb} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END"
        for table in ("batches", "versions", "copies")
        for verb in ("update", "delete")
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


def store_path() -> Path:
    """Where the store is, or will be."""
    return home().absolute() / "store.sqlite"


def damaged(detail: object) -> FormbookError:
    """The error for a store that cannot be trusted."""
    return FormbookError(
        f"The store {store_path()} is damaged ({detail}). Restore it from a backup, "
        "or move it aside and add your files again."
    )


@contextmanager
def reading() -> Iterator[sqlite3.Connection | None]:
    """One consistent view of the store, or None where there is none. Nothing is created."""
    with _explained():
        if not store_path().exists():
            yield None
            return
        # Opened for writing so that SQLite can roll back what a killed writer left behind.
        with closing(_connect("rw")) as database:
            database.execute("BEGIN")
            yield database if _has_schema(database) else None


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """The store, locked against other writers. All that is written lands, or none of it."""
    with _explained():
        store_path().parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect("rwc")) as database:
            database.execute("PRAGMA page_size = 16384")
            database.execute("BEGIN IMMEDIATE")
            if not _has_schema(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            yield database
            database.execute("COMMIT")


def _connect(mode: str) -> sqlite3.Connection:
    uri = f"{store_path().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=PATIENCE, isolation_level=None)


def _has_schema(database: sqlite3.Connection) -> bool:
    if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return False
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise damaged("it is another program's database")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
        raise FormbookError(
            f"The store {store_path()} was written by a newer Formbook: it has schema version "
            f"{version}, and this release reads up to {SCHEMA_VERSION}. Upgrade Formbook."
        )
    return True


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise damaged(error) from None
        mend = {
            sqlite3.SQLITE_BUSY: "Try again when the other process has finished",
            sqlite3.SQLITE_FULL: "Free some disk space",
            sqlite3.SQLITE_IOERR: "Check that the disk has space",
        }
        raise _unusable(error, mend.get(code)) from None
    except OSError as error:
        raise _unusable(error.strerror) from None


def _unusable(cause: object, mend: str | None = None) -> FormbookError:
    return FormbookError(
        f"The store {store_path()} could not be used ({cause}), and is unchanged. "
        f"{mend or 'Set FORMBOOK_HOME to a folder that you can write to'}."
    )
