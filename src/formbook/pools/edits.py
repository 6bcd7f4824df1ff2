"""Keep results and other records: add, list, correct, retract, alias."""

from collections.abc import Iterable, Sequence
from datetime import date

import polars as pl

from formbook.competitions import catalog
from formbook.data import spellings
from formbook.data.matches import HAS_RESULT
from formbook.data.output_files import release, write_file
from formbook.data.readers import Source
from formbook.data.readers.matches.notation import TYPED_OVERTIME
from formbook.data.readers.races.tables import Hints
from formbook.data.store import lookup, visible
from formbook.data.store.amendments import correct_match, retract_match, void_vacated
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.clocks import ObservationClock
from formbook.data.store.database import writing
from formbook.data.store.importer import Importer, Tables, is_score
from formbook.data.store.kinds import ALIASES, DOWNLOADS, RACES, RESULTS, Kind, kind_named
from formbook.data.store.summaries import ChangeSummary, StoredRecords
from formbook.data.store.transaction import Transaction
from formbook.errors import FormbookError
from formbook.pools import race_edits
from formbook.pools.catalog import (
    is_racing,
    known_pools,
    known_teams,
    pool_named,
    require_teams,
)
from formbook.pools.identity import identify_sport, sport_statement
from formbook.pools.ledger import ABSENT, Ledger
from formbook.pools.result_checks import admit
from formbook.pools.result_screen import screen
from formbook.pools.shipped_fixtures import with_fixtures
from formbook.pools.snapshot import shipped
from formbook.work.progress import stage


def add(
    sources: Sequence[Source],
    pool: str,
    importer: Importer,
    clock: ObservationClock,
    new_teams: Iterable[str],
    declared_new: bool,
    discipline: str | None,
    sport: str | None = None,
) -> ChangeSummary:
    pool, kind = pool_named(pool) or pool, importer.kind
    if is_new := pool not in _pools():
        lookup.check_new_pool(pool, _pools(), declared=declared_new)
    founding = sources if is_new else ()
    if kind == RACES.name or (
        kind is None and is_racing(pool, founding, importer.columns, importer.encoding)
    ):
        if not (is_new or pool_named(pool)):
            raise FormbookError(f'"{pool}" is a pool of teams. Give races a pool of their own.')
        with stage("Reading"):
            races = race_edits.read(sources, pool, _hints(importer, discipline))
        return store(races, pool, clock, new_pool=is_new)
    with stage("Reading"):
        tables = importer.read(sources, lambda table: with_fixtures(pool, table))
    if sport:
        results = pl.concat([visible(pool), *tables.get(RESULTS.name, ())], how="diagonal")
        sport = identify_sport(pool, [sport], results, []).name
    if any(map(_shows_overtime, sources)):
        _require_overtime(pool, sport, tables.get(RESULTS.name, ()))
    statement = sport_statement(pool, sport)
    summary = store(tables, pool, clock, new_teams, new_pool=is_new, day=importer.day)
    if statement:
        release(statement[0])
        write_file(*statement)
    return summary


def _shows_overtime(source: Source) -> bool:
    return is_score(source) and bool(TYPED_OVERTIME.search(str(source)))


def _require_overtime(pool: str, sport: str | None, new: Sequence[pl.DataFrame]) -> None:
    """In football, "4-3 SO" may be the kicks of a shoot-out, which are no goals."""
    results = pl.concat([visible(pool), *new], how="diagonal")
    if identify_sport(pool, [sport], results, []).is_football:
        raise FormbookError(
            f'OT and SO are not football\'s, and {pool} is a pool of football. Write "2-1 aet" or '
            '"1-1 (4-3 pens)", or give a pool of another sport its --sport.'
        )


def stored(
    pool: str | None, kind: str, team: str | None, cutoff: date | None, history: bool
) -> StoredRecords:
    if pool is None:
        if team or history:
            raise FormbookError("--team and --history list one pool. Name it with --pool.")
        return StoredRecords(lookup.summary(cutoff))
    require_pool(pool)
    rows = lookup.listing(pool, _kind(kind, pool), cutoff, history=history)
    return StoredRecords(lookup.of_team(rows, team, pool, known_teams(pool)) if team else rows)


def correct(
    source: Source, pool: str, importer: Importer, new_day: date | None, new_teams: Iterable[str]
) -> ChangeSummary:
    require_pool(pool)
    day = importer.day
    if not is_score(source) and not lookup.is_pairing(source):
        if new_day:
            raise FormbookError('--move-to moves one match. Name it, as in "Japan v Qatar".')
        if pool_named(pool) and importer.kind is None:
            return store(race_edits.read([source], pool, _hints(importer)), pool, None)
        return store(importer.read([source]), pool, None, new_teams, day=day)
    if _shows_overtime(source):
        _require_overtime(pool, None, ())
    changes = {"date": new_day, "tournament": importer.tournament, "neutral": importer.neutral}
    with writing() as database:
        results = ChangeSet(database, pool, RESULTS)
        match = lookup.read_match(str(source), results.names(known_teams(pool)), day)
        correct_match(results, match, day, changes, lambda rows: _ships(pool, rows))
        admit(pool, results.touched, results.records)
        return ChangeSummary(pool, (results.write(),))


def retract(record: str, pool: str, day: date | None, kind: str) -> ChangeSummary:
    require_pool(pool)
    number = record.removeprefix("#")
    with writing() as database:
        changes = ChangeSet(database, pool, _kind(kind, pool))
        kind = changes.kind.name
        if number.isdecimal():
            found = lookup.find_record(changes.records, number, pool, kind)
        elif changes.kind is RESULTS:
            found = lookup.read_match(number, changes.names(known_teams(pool)), day)
        else:
            raise FormbookError(f"Give the number that `formbook stored --kind {kind}` shows.")
        if changes.kind is RESULTS:
            retract_match(changes, found, day, lambda rows: _ships(pool, rows))
            admit(pool, changes.touched, changes.records)
        else:
            changes.retract(found)
        return ChangeSummary(pool, (changes.write(),))


def alias(name: str, team: str, pool: str) -> ChangeSummary:
    require_pool(pool)
    if not (folded := spellings.fold(name)):
        raise FormbookError(f'"{name}" is not a name.')
    if racing := pool_named(pool):
        team = race_edits.athlete_meant(name, team, racing)
    row = {"alias": name.strip(), "folded": folded, "team": team.strip(), "source": "alias"}
    return store({ALIASES.name: [pl.DataFrame([row], ALIASES.schema)]}, pool, None)


def store(
    tables: Tables,
    pool: str,
    clock: ObservationClock | None,
    new_teams: Iterable[str] = (),
    *,
    new_pool: bool = False,
    day: date | None = None,
) -> ChangeSummary:
    """Name, merge and write in one transaction. Without a clock, the rows are corrections."""
    if tables.keys() - {RACES.name, ALIASES.name, DOWNLOADS.name}:
        require_teams(pool)
    shipped_teams = known_teams(pool)
    with stage("Storing"), writing() as database:
        transaction = Transaction(database, pool, shipped_teams, new_teams)
        if matches := tables.get(RESULTS.name):
            tables = tables | {RESULTS.name: screen(pool, matches, transaction.results.records)[0]}
        transaction.take(tables, clock, day)
        if tables.get(RESULTS.name):
            void_vacated(transaction.results, lambda rows: _ships(pool, rows))
            admit(pool, transaction.results.touched, transaction.results.records)
        return ChangeSummary(pool, transaction.write(), new_pool)


def require_pool(pool: str) -> None:
    lookup.require_pool(pool, _pools())


def _kind(name: str, pool: str) -> Kind:
    """The results of a pool of athletes are races."""
    return RACES if name == RESULTS.name and pool_named(pool) else kind_named(name)


def _hints(importer: Importer, discipline: str | None = None) -> Hints:
    return Hints(importer.dates, importer.day, discipline, importer.columns, importer.encoding)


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
