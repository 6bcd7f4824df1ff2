"""Read files, typed scores and downloads into tables, by kind of record."""

import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from formbook.data.consolidation import UNDATED
from formbook.data.downloads import Download
from formbook.data.feeds.files import read_feed
from formbook.data.matches import conform
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.dates import latest_today
from formbook.data.readers.files import SUFFIXES
from formbook.data.readers.matches.results import read_matches
from formbook.data.readers.matches.scores import AFTER_EACH, read_scores
from formbook.data.readers.sheet import WrongFile
from formbook.data.store.feeds import as_record
from formbook.data.store.kinds import (
    DOWNLOADS,
    FEEDS,
    RANKINGS,
    RESULTS,
    SQUAD_VALUES,
    kind_named,
)
from formbook.data.store.record_files import read_records
from formbook.errors import FormbookError, log

Tables = dict[str, list[pl.DataFrame]]
"""Tables by the name of their kind."""


_GOALS = re.compile(rf"\d ?(\(\d+\) ?)?[-:\u2010-\u2015] ?[-(]?\d|^{AFTER_EACH}")


def is_score(source: Source) -> bool:
    """Whether an argument is a typed score, such as `Japan 2-1 Qatar`, and not a file."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110
        return False
    named_as_file = Path(source).suffix.lower() in SUFFIXES
    return " " in source and bool(_GOALS.search(source)) and not named_as_file


@dataclass(frozen=True)
class Importer:
    """Reads sources for the store, with the options that the user gave."""

    kind: str | None = None
    day: date | None = None
    tournament: str | None = None
    neutral: bool | None = None
    columns: Mapping[str, str] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None

    def read(
        self,
        sources: Sequence[Source],
        complete: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame.clone,
    ) -> Tables:
        """Read files, frames and typed scores. `complete` adds what their fixtures say of them."""
        scores = [str(source) for source in sources if is_score(source)]
        files = [source for source in sources if not is_score(source)]
        if not sources:
            raise FormbookError('Give a file, or a score such as "Japan 2-1 Qatar".')
        tables = self._read_files(files) if files else {}
        matches = tables.get(RESULTS.name, [])
        if not self.day:
            matches[:] = [complete(table) if _is_undated(table) else table for table in matches]
        undated = [*filter(_is_undated, matches)]
        if undated and (self.day is None or self.day > latest_today()):
            raise FormbookError(
                f"{undated[0]['source'][0]} has results but no dates, and the store needs them. "
                "Add a date column, or give a past day by which all had been played with --date."
            )
        if scores:
            day = self.day or date.today()
            typed = read_scores(scores, day=day, tournament=self.tournament, neutral=self.neutral)
            typed = typed.with_columns(date=pl.lit(self.day, pl.Date))
            dated = pl.col("date").fill_null(day)
            # The same score twice in one command is a slip of the shell, not a double-header.
            rows = [complete(row).with_columns(dated) for row in typed.iter_slices(1)]
            tables[RESULTS.name] = [*matches, *rows]
        elif self.tournament or self.neutral is not None or (self.day and matches and not undated):
            raise FormbookError(
                "--date, --tournament and --neutral describe a typed score. "
                "In a file of matches, give them as columns."
            )
        return tables

    def _read_files(self, files: list[Source]) -> Tables:
        if self.kind == "odds":
            return {RESULTS.name: [_odds_alone(table) for table in self._matches(files)]}
        if self.kind == RESULTS.name:
            return {RESULTS.name: self._matches(files)}
        if self.kind is None:
            with suppress(WrongFile):
                return {RESULTS.name: self._matches(files)}
        tables: Tables = {}
        others = []
        for file in files:
            try:
                kind, table = self._records(file)
                tables.setdefault(kind, []).append(self._dated(kind, table))
            except WrongFile:
                if self.kind:
                    raise
                others.append(file)
        return tables | ({RESULTS.name: self._matches(others)} if others else {})

    def _dated(self, kind: str, table: pl.DataFrame) -> pl.DataFrame:
        if self.day:
            return table.with_columns(pl.col("date").fill_null(self.day))
        timeless = not any(table[name].count() for name in ("date", "season") if name in table)
        if table.height and timeless and kind in (RANKINGS.name, SQUAD_VALUES.name):
            log.warning(
                "%s has no dates, so it replaces any earlier undated %s. --date would give it one.",
                *(table["source"][0], kind),
            )
        return table

    def _matches(self, files: list[Source]) -> list[pl.DataFrame]:
        return read_matches(files, columns=self.columns, dates=self.dates, encoding=self.encoding)

    def _records(self, file: Source) -> tuple[str, pl.DataFrame]:
        declared = kind_named(self.kind) if self.kind else None
        if declared is DOWNLOADS:
            raise FormbookError("Only `formbook update` records downloads.")
        if isinstance(file, str | os.PathLike) and os.path.isdir(file):  # noqa: PTH112
            raise WrongFile(f"{file}: only matches are read from a folder. Name the files.")
        if declared is FEEDS:
            return FEEDS.name, as_record(read_feed(file, self.dates))
        with suppress(WrongFile):  # first, since news has a ranking's columns too
            if not declared:
                return FEEDS.name, as_record(read_feed(file, self.dates))
        kind, table = read_records(file, declared, self.dates, self.encoding)
        return kind.name, table


def _is_undated(table: pl.DataFrame) -> bool:
    return bool(table.select(UNDATED.any()).item())


def _odds_alone(matches: pl.DataFrame) -> pl.DataFrame:
    """Priced fixtures. Scores beside odds often leave out extra time, so they are not taken."""
    if matches.height and not matches["home_odds"].count():
        raise FormbookError(
            f"{matches['source'][0]}: no odds were found. Name their columns with "
            "--columns home_odds=HEADER,draw_odds=HEADER,away_odds=HEADER."
        )
    outcome = dict.fromkeys(["home_score", "away_score", "extra_time", "shootout_winner", "status"])
    return conform(matches.drop_nulls("home_odds").with_columns(**outcome))


def read_downloads(
    downloads: Sequence[Download],
    kind: str = RESULTS.name,
    read: Callable[[list[str]], list[pl.DataFrame]] = read_matches,
    indexes: Sequence[Download] = (),
) -> Tables:
    """The results in downloaded files, and notes that spare fetching those and `indexes` again."""
    try:
        tables = read_files(downloads, read)
    except FormbookError as error:
        raise FormbookError(f"{error} Nothing was stored.") from None
    if kind == RESULTS.name:
        tables = [table.with_columns(typed=False) for table in tables if table.height]
    return {kind: tables, DOWNLOADS.name: [notes_of([*downloads, *indexes])]}


def notes_of(downloads: Sequence[Download]) -> pl.DataFrame:
    """What lets a server say next time that these files have not changed."""
    notes = [
        {**each.remote._asdict(), "etag": each.etag, "modified": each.modified, "source": "update"}
        for each in downloads
    ]
    return pl.DataFrame(notes, DOWNLOADS.schema)


def read_files(
    downloads: Sequence[Download], read: Callable[[list[str]], list[pl.DataFrame]] = read_matches
) -> list[pl.DataFrame]:
    """Read downloads as files. Their rows, and all messages, name them by their addresses."""
    with TemporaryDirectory() as folder:
        urls = {str(Path(folder, f"{i}.csv")): each.remote.url for i, each in enumerate(downloads)}
        for path, download in zip(urls, downloads, strict=True):
            Path(path).write_bytes(download.content)

        def with_urls(message: str) -> str:
            return re.sub(re.escape(folder) + r".\d+\.csv", lambda path: urls[path[0]], message)

        def reword(record: logging.LogRecord) -> bool:
            record.msg, record.args = with_urls(record.getMessage()), None
            return True

        log.addFilter(reword)
        try:
            tables = read(list(urls))
        except FormbookError as error:
            raise FormbookError(with_urls(str(error))) from None
        finally:
            log.removeFilter(reword)
    return [table.with_columns(pl.col("source").replace(urls)) for table in tables]
