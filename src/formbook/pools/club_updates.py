"""Update Europe's clubs, or one country's: what to fetch, what may fail, and where it is stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl

from formbook.data import providers
from formbook.data.clubs import EUROPE, UEFA_LABELS, family
from formbook.data.downloads import (
    TEXT,
    Download,
    Failed,
    Progress,
    Remote,
    fetch_each,
)
from formbook.data.store import visible
from formbook.data.store.clocks import ObservationClock, first_import
from formbook.data.store.importer import Tables, notes_of
from formbook.data.store.kinds import DOWNLOADS, RESULTS
from formbook.data.store.summaries import ChangeCounts, ChangeSummary
from formbook.data.store.views import all_versions
from formbook.errors import FormbookError
from formbook.pools.club_downloads import ClubNames, pool_of, rows_of
from formbook.pools.edits import store
from formbook.pools.snapshot import shipped

_PAUSE = 0.25  # seconds between requests, unless they go to a mirror
_COUNTS = ("new", "changed", "retracted", "unchanged", "overruled", "backfilled")
_LISTED = 10  # rows


class ClubUpdate:
    """One run of `update`. Everything is fetched and read before anything is stored."""

    def __init__(
        self, pool: str, base_url: str | None, since: int | None, new_teams: Iterable[str]
    ) -> None:
        snapshot = shipped(EUROPE)
        assert snapshot
        self._cutoff = cutoff = snapshot.whole.cutoff
        season = cutoff.year - (cutoff.month < 7) if since is None else since
        self._wanted = providers.clubs(pool, base_url, season, date.today())
        self._first = cutoff if since is None else date(since, 7, 1)
        self._pool, self._pause = pool, 0 if base_url else _PAUSE
        self._names = ClubNames(family(EUROPE), new_teams)
        self._failures: list[str] = []
        self._missing: list[str] = []

    def run(self, progress: Progress) -> ChangeSummary:
        tables: dict[str, Tables] = defaultdict(lambda: defaultdict(list))
        for download in self._fetch(progress):
            try:
                rows = rows_of(download, min(self._first, _stored_from(download.remote)))
            except FormbookError as error:
                self._fail(download.remote, error)
                continue
            rows, doubts = self._names.resolve(rows, download)
            self._failures += doubts
            own = tables[pool_of(download.remote)]
            own[RESULTS.name] += [rows] if rows.height else []
            if not doubts:  # or else it is fetched again, once they are settled
                own[DOWNLOADS.name].append(notes_of([download]))

        # Whether this is a first import of history does not depend on a country's size. What is
        # older than the shipped ratings is history in any case.
        results = [table for own in tables.values() for table in own[RESULTS.name]]
        usual = ObservationClock(backfill_to=self._cutoff if self._first < self._cutoff else None)
        counts: list[ChangeCounts] = []
        for pool, own in tables.items():
            history = results and first_import(results, all_versions(pool, RESULTS), shipped=True)
            counts += store(dict(own), pool, history or usual).tallies
        tallies = (_total(counts),) if counts else ()
        missing = [f"Not at the provider: {', '.join(self._missing)}."] if self._missing else []
        return ChangeSummary(self._pool, tallies, failures=(*missing, *self._failures))

    def _fetch(self, progress: Progress) -> list[Download]:
        """The files that have changed. It fails if every request does."""
        notes = (visible(pool, DOWNLOADS.name) for pool in {*map(pool_of, self._wanted)})
        earlier = {note["url"]: note for table in notes for note in table.to_dicts()}
        for remote in self._wanted:
            if remote.year is None and self._first < min(_stored_from(remote), self._cutoff):
                earlier.pop(remote.url, None)
        found = list(fetch_each(self._wanted, earlier, progress, self._pause))
        failures = [each for each in found if isinstance(each, Failed)]
        for failure in failures:
            if len(failures) == len(found) and not failure.missing:
                raise failure
            self._fail(failure.remote, failure)
        return [each for each in found if isinstance(each, Download)]

    def _fail(self, remote: Remote, error: FormbookError) -> None:
        """Note a file that is lost. Only a fault in the results of a lone country is fatal."""
        failed = error if isinstance(error, Failed) else None
        if failed and failed.missing:
            self._missing.append(_title(remote))
        elif self._pool == EUROPE or remote.column == TEXT:
            self._failures.append(failed.brief if failed else f"{error} The file is left out.")
        else:
            raise failed or FormbookError(f"{error} Nothing was stored.")


def _title(remote: Remote) -> str:
    """Such as `E0 2026/27`, `NOR` or `Europa League 2026/27 qualifying`."""
    calendar = remote.column == TEXT and remote.league not in UEFA_LABELS
    parts = remote.league, remote.season, "calendar" * calendar, "qualifying" * remote.qualifying
    return " ".join(filter(None, parts))


def _stored_from(remote: Remote) -> date:
    """The first day stored from a file of all seasons. A later copy is read as far back."""
    if remote.year is None:
        days = visible(pool_of(remote)).filter(pl.col("source") == remote.url)["date"]
        return min(days.drop_nulls().sort().head(1), default=date.max)
    return date.max


def _total(counts: Sequence[ChangeCounts]) -> ChangeCounts:
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in counts) for name in _COUNTS}
    days = [day for each in counts for day in (each.first, each.last) if day]
    total = replace(counts[0], first=min(days, default=None), last=max(days, default=None), **sums)
    rows = tuple(row for each in counts for row in each.rows)
    return replace(total, rows=rows if total.altered <= _LISTED else ())
