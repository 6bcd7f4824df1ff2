"""Keep results and other records: add, update, list, correct, retract, alias."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime

import polars as pl

from formbook.api.store import feed_fetching, race_storing
from formbook.competitions import catalog
from formbook.data import downloads, ibu_downloads, spellings
from formbook.data.feeds.client import Fetcher
from formbook.data.matches import HAS_RESULT
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.race_tables import Hints
from formbook.data.store import lookup, visible
from formbook.data.store.amendments import correct_match, retract_match, void_vacated
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.clocks import Clock, chosen_clock
from formbook.data.store.database import writing
from formbook.data.store.feeds import as_record
from formbook.data.store.importer import Importer, Tables, is_score, read_downloads
from formbook.data.store.kinds import ALIASES, DOWNLOADS, FEEDS, RACES, RESULTS, kind_named
from formbook.data.store.summaries import ChangeSummary, StoredRecords
from formbook.data.store.transaction import Transaction
from formbook.errors import FormbookError, did_you_mean
from formbook.forecasts import arguments
from formbook.pools.catalog import (
    DEFAULT_POOL,
    is_racing,
    known_pools,
    known_teams,
    pool_named,
    require_teams,
)
from formbook.pools.identity import screen
from formbook.pools.ledger import ABSENT, Ledger
from formbook.pools.result_checks import admit, day_played
from formbook.pools.snapshot import shipped
from formbook.work.progress import stage


def add(
    sources: Source | Sequence[Source],
    *,
    pool: str,
    observed_at: datetime | arguments.Day | None = None,
    backfill: bool = False,
    kind: str | None = None,
    date: arguments.Day | None = None,
    tournament: str | None = None,
    neutral: bool | None = None,
    new_pool: bool = False,
    new_teams: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    discipline: str | None = None,
) -> ChangeSummary:
    """Store files, frames or scores such as "Japan 2-1 Qatar": all of them, or none.

    Rows count as known from now, or from `observed_at`. With `backfill`, and in a pool's first
    import of history, each counts as known from the end of its day.
    """
    clock, pool = chosen_clock(observed_at, backfill), pool_named(pool) or pool
    if is_new := pool not in _pools():
        lookup.check_new_pool(pool, _pools(), declared=new_pool)
    intake = Importer(
        kind, arguments.day(date, "--date"), tournament, neutral, columns, dates, encoding
    )
    founding = sources if is_new else ()
    if kind in (None, RACES.name) and (kind or is_racing(pool, founding, columns, encoding)):
        if not (is_new or pool_named(pool)):
            raise FormbookError(f'"{pool}" is a pool of teams. Give races a pool of their own.')
        hints = Hints(dates, intake.day, discipline, columns, encoding)
        with stage("Reading"):
            races = race_storing.read(arguments.several(sources), pool, hints)
        return _store(races, pool, clock, new_pool=is_new)
    with stage("Reading"):
        tables = intake.read(arguments.several(sources), lambda score: day_played(pool, score))
    return _store(tables, pool, clock, new_teams, new_pool=is_new, day=intake.day)


def update(
    pool: str | None = None,
    *,
    base_url: str | None = None,
    since: int | None = None,
    feeds: str | os.PathLike[str] | None = None,
    api_football: str | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> ChangeSummary:
    """Download what is new for a pool, by default the men's internationals, and store it.

    With `feeds`, a competition, it downloads that competition's matchday news instead.
    `api_football` is that provider's league and season, such as "7/2027", if it is not shipped.
    `progress` is called before each file with the number done, the number due and its URL.
    """
    if feeds:
        if base_url or since:
            raise FormbookError(
                "--base-url and --since are for results. For feeds, set "
                "FORMBOOK_API_FOOTBALL_URL or FORMBOOK_OPEN_METEO_URL."
            )
        if pool:
            lookup.require_pool(pool, _pools())
        return _store_feeds(*feed_fetching.download(feeds, pool, api_football, progress))
    if api_football:
        raise FormbookError("--api-football goes with --feeds COMPETITION.")
    pool = pool or DEFAULT_POOL
    if pool not in (offered := (*downloads.POOLS, ibu_downloads.POOL)):
        raise FormbookError(
            f'There are no downloads for "{pool}".{did_you_mean(pool, offered)} '
            f"They exist for {', '.join(offered)}."
        )
    base_url = base_url or os.environ.get("FORMBOOK_BASE_URL")
    earlier = {note["url"]: note for note in visible(pool, DOWNLOADS.name).to_dicts()}
    if pool == ibu_downloads.POOL:
        races = race_storing.download(base_url, since, earlier, progress)
        return _store(races, pool, Clock()) if races else ChangeSummary(pool, ())
    first = downloads.FIRST_SEASON if since is None else since
    wanted = downloads.remotes(pool, base_url, first, date.today())
    fetched = downloads.fetch_changed(wanted, earlier, progress)
    return _store(read_downloads(fetched), pool, Clock()) if fetched else ChangeSummary(pool, ())


def stored(
    pool: str | None = None,
    *,
    kind: str = "results",
    team: str | None = None,
    as_of: arguments.Day | None = None,
    history: bool = False,
) -> StoredRecords:
    """A pool's records, or with `history` all their versions. With no pool, a count of each."""
    cutoff = arguments.day(as_of, "--as-of")
    if pool is None:
        if team or history:
            raise FormbookError("--team and --history list one pool. Name it with --pool.")
        return StoredRecords(lookup.summary(cutoff))
    lookup.require_pool(pool, _pools())
    kind = RACES.name if kind == RESULTS.name and pool_named(pool) else kind
    rows = lookup.listing(pool, kind_named(kind), cutoff, history=history)
    return StoredRecords(lookup.of_team(rows, team, pool, known_teams(pool)) if team else rows)


def correct(
    source: Source,
    *,
    pool: str,
    date: arguments.Day | None = None,
    move_to: arguments.Day | None = None,
    tournament: str | None = None,
    neutral: bool | None = None,
    kind: str | None = None,
    new_teams: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> ChangeSummary:
    """Have the last word on a match, as in "Japan 2-2 Qatar", or on every row of a file.

    `date` says which meeting is meant, and `move_to` gives it another date. Earlier days keep
    seeing the old version.
    """
    lookup.require_pool(pool, _pools())
    day, new_day = arguments.day(date, "--date"), arguments.day(move_to, "--move-to")
    if not is_score(source) and not lookup.is_pairing(source):
        if new_day:
            raise FormbookError('--move-to moves one match. Name it, as in "Japan v Qatar".')
        if pool_named(pool) and kind is None:
            hints = Hints(dates, day, columns=columns, encoding=encoding)
            return _store(race_storing.read([source], pool, hints), pool, None)
        tables = Importer(kind, day, tournament, neutral, columns, dates, encoding).read([source])
        return _store(tables, pool, None, new_teams, day=day)
    require_teams(pool)
    changes = {"date": new_day, "tournament": tournament, "neutral": neutral}
    with writing() as database:
        results = ChangeSet(database, pool, RESULTS)
        match = lookup.read_match(str(source), results.names(known_teams(pool)), day)
        correct_match(results, match, day, changes, lambda rows: _ships(pool, rows))
        admit(pool, results.touched, results.records)
        return ChangeSummary(pool, (results.write(),))


def retract(
    record: str | int, *, pool: str, date: arguments.Day | None = None, kind: str = "results"
) -> ChangeSummary:
    """Withdraw a match, as in "Japan v Qatar", or any record by its number in `stored`."""
    lookup.require_pool(pool, _pools())
    kind = RACES.name if kind == RESULTS.name and pool_named(pool) else kind
    day, number = arguments.day(date, "--date"), str(record).removeprefix("#")
    with writing() as database:
        draft = ChangeSet(database, pool, kind_named(kind))
        if number.isdecimal():
            found = lookup.find_record(draft.records, number, pool, kind)
        elif draft.kind is RESULTS:
            found = lookup.read_match(number, draft.names(known_teams(pool)), day)
        else:
            raise FormbookError(f"Give the number that `formbook stored --kind {kind}` shows.")
        if draft.kind is RESULTS:
            retract_match(draft, found, day, lambda rows: _ships(pool, rows))
            admit(pool, draft.touched, draft.records)
        else:
            draft.retract(found)
        return ChangeSummary(pool, (draft.write(),))


def alias(name: str, team: str, *, pool: str) -> ChangeSummary:
    """Let `name` mean `team` from now on. What is stored under `name` becomes the team's."""
    lookup.require_pool(pool, _pools())
    if not (folded := spellings.fold(name)):
        raise FormbookError(f'"{name}" is not a name.')
    if racing := pool_named(pool):
        team = race_storing.athlete_meant(name, team, racing)
    row = {"alias": name.strip(), "folded": folded, "team": team.strip(), "source": "alias"}
    return _store({ALIASES.name: [pl.DataFrame([row], ALIASES.schema)]}, pool, None)


def _store(
    tables: Tables,
    pool: str,
    clock: Clock | None,
    new_teams: Iterable[str] = (),
    *,
    new_pool: bool = False,
    day: date | None = None,
) -> ChangeSummary:
    """Name, merge and write in one transaction. Without a clock, the rows are corrections."""
    if tables.keys() - {RACES.name, ALIASES.name, DOWNLOADS.name}:
        require_teams(pool)
    shipped_teams = known_teams(pool)
    if RESULTS.name in tables:
        tables = tables | {RESULTS.name: screen(pool, tables[RESULTS.name])}
    with stage("Storing"), writing() as database:
        filing = Transaction(database, pool, shipped_teams, new_teams)
        filing.take(tables, clock, day)
        if tables.get(RESULTS.name):
            void_vacated(filing.results, lambda rows: _ships(pool, rows))
            admit(pool, filing.results.touched, filing.results.records)
        return ChangeSummary(pool, filing.write(), new_pool)


def _store_feeds(pool: str, fetcher: Fetcher) -> ChangeSummary:
    if not fetcher.feeds:
        raise FormbookError(" ".join([*fetcher.failures, "No feed was stored."]))
    receipt = _store({FEEDS.name: [*map(as_record, fetcher.feeds)]}, pool, Clock())
    return replace(receipt, failures=tuple(fetcher.failures))


def _pools() -> set[str]:
    return {*known_pools(), *spellings.listed_pools()}


def _ships(pool: str, match: pl.DataFrame) -> bool:
    """Whether a shipped snapshot or competition has a result of these sides on this day."""
    if (day := match["date"].item()) is None:
        return False
    ledgers = [
        Ledger.of(catalog.shipped(entry.name).results().filter(HAS_RESULT))
        for entry in catalog.entries()
        if entry.pool == pool and entry.start <= day <= entry.end
    ]
    for name, league in catalog.leagues(pool).items():
        ledgers += [Ledger.of(table.filter(HAS_RESULT)) for table in league.results(name)]
    if snapshot := shipped(pool):
        ledgers.append(snapshot.ledger)
    # A void row is like no result, so only the same day will do.
    wanted = Ledger.of(match.with_columns(status=pl.lit("void")))
    return any(len(ledger.day) and ledger.find(wanted)[0][0] != ABSENT for ledger in ledgers)
