"""One transaction on a pool: resolve names, then stage each kind of record in a `ChangeSet`."""

import sqlite3
from collections.abc import Collection, Iterable
from datetime import date

import polars as pl

from formbook.data.downloads import pool_of_league
from formbook.data.gather import prepare
from formbook.data.matches import place, teams_of
from formbook.data.names import Names
from formbook.data.spellings import fold, listed_teams
from formbook.data.sports import sport_named
from formbook.data.store.change_set import ChangeSet
from formbook.data.store.clocks import ObservationClock, first_import
from formbook.data.store.feeds import require_teams
from formbook.data.store.importer import Tables
from formbook.data.store.kinds import (
    ALIASES,
    DOWNLOADS,
    FEEDS,
    KINDS,
    POINT_ADJUSTMENTS,
    RACES,
    RESULTS,
    SQUAD_VALUES,
)
from formbook.data.store.record_files import by_squad
from formbook.data.store.summaries import ChangeCounts
from formbook.data.store.views import shared_aliases
from formbook.errors import FormbookError, log

_PROVIDER_ROWS = 100  # a longer ranking or list of squads may name teams that have no results


class Transaction:
    """A `ChangeSet` for each kind of record, all written together."""

    def __init__(
        self,
        database: sqlite3.Connection,
        pool: str,
        shipped_teams: set[str],
        new_teams: Iterable[str],
    ) -> None:
        self._database, self._pool = database, pool
        self._shipped, self._shared = shipped_teams, shared_aliases(pool)
        self._new_teams = [new_teams] if isinstance(new_teams, str) else list(new_teams)
        self._sets: dict[str, ChangeSet] = {}

    @property
    def results(self) -> ChangeSet:
        return self._set(RESULTS.name)

    def take(self, tables: Tables, clock: ObservationClock | None, day: date | None = None) -> None:
        """Stage the tables as additions on a clock or, without one, as corrections.

        `day` dates the new results that have no date.
        """
        matches = tables.get(RESULTS.name, [])
        if ALIASES.name in tables:
            self._take_aliases(pl.concat(tables[ALIASES.name]), clock, beside=matches)
        if matches:
            clock = self._take_matches(matches, clock, day)
        if races := tables.get(RACES.name):
            self._take_races(races, clock)
        for kind in sorted(tables.keys() - {ALIASES.name, RACES.name, RESULTS.name}):
            names = self._names()
            names.admit(self._new_teams)
            named = [_named(kind, table, names, self._pool) for table in tables[kind]]
            self._take(kind, named, None if kind == DOWNLOADS.name else clock)

    def write(self) -> tuple[ChangeCounts, ...]:
        """Append every change set, and count what each did."""
        counts = [each.write() for each in self._sets.values() if each.in_use]
        return tuple(count for count in counts if count.kind != DOWNLOADS.name)

    def _set(self, kind: str) -> ChangeSet:
        if kind not in self._sets:
            self._sets[kind] = ChangeSet(self._database, self._pool, KINDS[kind])
        return self._sets[kind]

    def _names(self) -> Names:
        aliases = dict(self._set(ALIASES.name).records.select("folded", "team").iter_rows())
        return self._set(RESULTS.name).names(self._shipped, self._shared | aliases)

    def _take(self, kind: str, tables: list[pl.DataFrame], clock: ObservationClock | None) -> None:
        if clock:
            self._set(kind).add(tables, clock)
        else:
            for table in tables:
                self._set(kind).correct(table)

    def _take_matches(
        self, tables: list[pl.DataFrame], clock: ObservationClock | None, day: date | None
    ) -> ObservationClock | None:
        """Returns the clock used, which for a first import of history is not the true one."""
        shipped = bool(self._shipped or listed_teams(self._pool))
        history = first_import(tables, self._set(RESULTS.name).stored, shipped)
        founding = history is not None and not shipped
        named = prepare(tables, self._names(), self._new_teams, founding=founding)
        named = [self.results.dated(table, day) for table in named]
        if clock:
            clock.refuse_foresight(pl.concat(named))
        if history and clock == ObservationClock():
            clock = history
        self._take(RESULTS.name, named, clock)
        return clock

    def _take_races(self, tables: list[pl.DataFrame], clock: ObservationClock | None) -> None:
        # To the clocks, a race weighs as much as five matches.
        leaders = [
            t.filter(pl.col("place") <= 5).with_columns(status=pl.lit("played")) for t in tables
        ]
        if clock:
            clock.refuse_foresight(pl.concat(leaders))
        if clock == ObservationClock():
            shipped = sport_named(self._pool) is not None
            clock = first_import(leaders, self._set(RACES.name).stored, shipped) or clock
        self._take(RACES.name, tables, clock)

    def _take_aliases(
        self, aliases: pl.DataFrame, clock: ObservationClock | None, beside: list[pl.DataFrame]
    ) -> None:
        names = self._names()
        names.admit([*self._new_teams, *(team for table in beside for team in teams_of(table))])
        aliases = _named(ALIASES.name, aliases, names, self._pool)
        sets = [self._set(kind) for kind in KINDS if kind not in (FEEDS.name, DOWNLOADS.name)]
        stored = set().union(*(each.teams() for each in sets))
        real = self._shipped | listed_teams(self._pool)
        teams = _renamings(aliases, stored, real, self._set(RESULTS.name).records)
        for each in sets:
            each.rename(teams)
        self._take(
            ALIASES.name, [aliases.unique("folded", keep="first", maintain_order=True)], clock
        )


def _named(kind: str, table: pl.DataFrame, names: Names, pool: str) -> pl.DataFrame:
    """Give rankings, squad values, point adjustments or aliases the pool's names for teams."""
    if kind == FEEDS.name:
        require_teams(table, names)
    if "team" not in table:
        return table
    if kind == POINT_ADJUSTMENTS.name:
        table = _of_pool(table, pool)
    teams = {name: names.canonical(name) for name in table["team"].unique(maintain_order=True)}
    vouched = names.vouched()
    if vouched and (strangers := [name for name, team in teams.items() if team not in vouched]):
        where = place(table.filter(pl.col("team") == strangers[0]).row(0, named=True))
        if table.height < _PROVIDER_ROWS or kind in (POINT_ADJUSTMENTS.name, ALIASES.name):
            raise names.refusal(strangers[0], where, strangers)
        log.warning("%s: kept as spelled, with no results: %s.", where, ", ".join(strangers[:8]))
    table = table.with_columns(pl.col("team").replace(teams))
    return by_squad(table) if kind == SQUAD_VALUES.name else table


def _of_pool(table: pl.DataFrame, pool: str) -> pl.DataFrame:
    """Leave out the rows of leagues that belong to another pool."""
    leagues = table["league"].drop_nulls().unique().sort().to_list()
    foreign = [league for league in leagues if pool_of_league(league) not in (None, pool)]
    if foreign and pool in map(pool_of_league, leagues):
        log.warning("Left out the adjustments of %s, which are not %s's.", ", ".join(foreign), pool)
        return table.filter(~pl.col("league").is_in(foreign).fill_null(False))
    return table


def _renamings(
    aliases: pl.DataFrame, stored: Collection[str], shipped: Collection[str], matches: pl.DataFrame
) -> dict[str, str]:
    """The stored names that new aliases replace. An alias may not join two real teams."""
    teams: dict[str, str] = {}
    meanings: dict[str, str] = {}
    fixed = {fold(team): team for team in shipped}
    for row in aliases.iter_rows(named=True):
        alias, team = row["folded"], row["team"]
        opening = f'{place(row)}: "{row["alias"]}" cannot mean {team}'
        if fixed.get(alias, team) != team:
            raise FormbookError(f"{opening}: it is a team of its own.")
        if meanings.setdefault(alias, team) != team:
            raise FormbookError(f"{opening} as well as {meanings[alias]}.")
        for name in (name for name in stored if fold(name) == alias and name != team):
            sides = pl.col("home_team", "away_team").is_in([name, team])
            if matches.filter(pl.all_horizontal(sides)).height:
                raise FormbookError(f"{opening}: the two have played each other.")
            teams[name] = team
    for alias, team in meanings.items():
        if meanings.get(fold(team), team) != team:
            raise FormbookError(f'"{team}" is both an alias and what "{alias}" means. Choose one.')
    return teams
