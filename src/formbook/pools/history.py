"""Everything that one run may see of a pool: shipped, stored and given results, as of a day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.leagues.format import League
from formbook.competitions.progress import Progress
from formbook.competitions.results import with_venues
from formbook.competitions.tournament import Tournament
from formbook.data import store
from formbook.data.gather import prepare
from formbook.data.grounds import with_grounds
from formbook.data.matches import HAS_RESULT, LABELS, conform, place, teams_of
from formbook.data.merge import merge
from formbook.data.names import Names
from formbook.data.readers import DateOrder, Source, read_matches
from formbook.data.readers.checks import latest_today
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.kinds import kind_of
from formbook.pools.catalog import known_pools, known_teams
from formbook.pools.snapshot import shipped

_SCHEDULE = ("date", "home_team", "away_team", *LABELS, "neutral")


@dataclass(frozen=True)
class Request:
    """What the user has asked to be seen."""

    results: Source | Sequence[Source] = ()
    as_of: date | None = None
    columns: Mapping[str, str] | None = None
    dates: DateOrder | None = None
    new_teams: Sequence[str] = ()
    feeds: Source | Sequence[Source] = ()

    @cached_property
    def tables(self) -> list[pl.DataFrame]:
        return read_matches(self.results, columns=self.columns, dates=self.dates, hypothetical=True)

    @property
    def has_files(self) -> bool:
        return not isinstance(self.results, Sequence) or len(self.results) > 0


@dataclass
class History:
    pool: str | None  # None when files are used alone
    as_of: date | None
    matches: pl.DataFrame  # canonical and in date order, without what only the snapshot holds
    coming: pl.DataFrame  # the results that `as_of` hides, as bare fixtures
    names: Names
    progress: list[Progress]  # the competition asked for comes first
    notes: list[str] = field(default_factory=list)
    kind: str | None = None  # of its teams, where the competition tells

    @property
    def today(self) -> date:
        return self.as_of or date.today()


def load(
    pool: str | None,
    request: Request,
    tournament: Tournament | None = None,
    orders: Sequence[Sequence[str]] = (),
    league: tuple[str, League] | None = None,
) -> History:
    """Lay the given files over the store, and that over the competitions' own results."""
    given = request.tables
    stored = [store.visible(pool, as_of=request.as_of)] if pool else []
    names = Names(set(known_teams(pool) if pool else ()).union(*map(teams_of, stored)), pool)
    if pool and not names.known and pool not in (pools := known_pools()):
        if not (given or tournament or league):
            raise FormbookError(
                f'Nothing is known of the pool "{pool}".{did_you_mean(pool, pools)} '
                "`formbook list` shows the pools, and `formbook add` starts one."
            )
        if not catalog.leagues(pool) and (hint := did_you_mean(pool, pools)):
            raise FormbookError(f'Nothing is known of the pool "{pool}".{hint}')
    if tournament:
        founding = not names.known
        tournament = _enter(tournament, names, request.new_teams)
        for table in given if founding else ():
            names.admit_history(table.filter(pl.col("date") < tournament.start))
    leagues = catalog.leagues(pool) if pool else {}
    own = [table for name, spec in leagues.items() for table in spec.results(f"{name}.toml")]
    if league and league[1] not in leagues.values():
        listed = [team for facts in league[1].seasons.values() for team in facts.teams]
        names.admit(request.new_teams if names.known else listed)
        own += map(names.resolve, league[1].results(f"{league[0]}.toml"))
    given = prepare(given, names, request.new_teams)

    others = _in_play(pool, request.as_of, [*stored, *given])
    cups = [tournament] if tournament else []
    cups += [cup for cup in others if not tournament or cup.name != tournament.name]
    snapshot = shipped(pool)
    own += [snapshot.recent] if snapshot and snapshot.coverage else []
    matches = merge([*(cup.results() for cup in reversed(cups)), *own, *stored, *given])
    hidden = HAS_RESULT & (pl.col("date") >= (request.as_of or date.max))
    matches, coming = matches.filter(~hidden), conform(matches.filter(hidden).select(_SCHEDULE))

    history = History(
        pool, request.as_of, matches, coming, names, [], kind="clubs" if league else None
    )
    for cup in reversed(cups):
        real = [_order(order, cup, names) for order in orders] if cup is tournament else []
        history.progress.insert(0, Progress(cup, matches, real))
        history.matches = matches = with_venues(matches, history.progress[0])
    kind = snapshot.kind if snapshot else history.kind or kind_of(matches)
    history.matches = with_grounds(matches, [*own, *stored, *given], kind)
    for misfit in history.progress[0].misfits if tournament else ():
        if misfit.claimed:
            raise FormbookError(misfit.message)
        history.notes.append(misfit.message)
    _check_future(history)
    return history


def _enter(tournament: Tournament, names: Names, new_teams: Sequence[str]) -> Tournament:
    """Spell a tournament's teams as the pool does. Where it knows any, a stranger is a slip."""
    spec = tournament.spec
    unrated = [
        t
        for tier in spec.tiers
        if 2 * sum(map(bool, map(names.find, tier))) < len(tier)
        for t in tier
    ]
    names.admit([*new_teams, *spec.new_teams, *unrated] if names.known else tournament.teams)
    try:
        return tournament.renamed(lambda team: names.require(team, tournament.file))
    except FormbookError as error:
        raise FormbookError(f"{error} A newcomer goes in the file's `new_teams` list.") from None


def _in_play(pool: str | None, as_of: date | None, tables: list[pl.DataFrame]) -> list[Tournament]:
    """The pool's shipped competitions, less those that its snapshot is sure to stand in for."""
    horizon = date.min
    if snapshot := shipped(pool):
        firsts = [table["date"].drop_nulls().sort().first() for table in tables]
        earliest = min((day for day in (as_of, *firsts) if isinstance(day, date)), default=date.max)
        first, last = snapshot.checkpoints[0].cutoff, snapshot.whole.cutoff
        horizon = last if earliest >= last else first
    entries = (entry for entry in catalog.entries() if entry.pool == pool and entry.end >= horizon)
    return [catalog.shipped(entry.name) for entry in entries]


def _order(order: Sequence[str], tournament: Tournament, names: Names) -> list[str]:
    teams = [names.require(team.strip(), "--order") for team in order]
    if len(set(teams)) < max(len(teams), 2) or not set(teams) <= set(tournament.group_of):
        raise FormbookError(
            f'--order "{",".join(order)}": name two or more teams from the groups of '
            f"{tournament.name}, best first, with commas between them."
        )
    return teams


def _check_future(history: History) -> None:
    """A result from the future is a slip, unless it is a fixture's or `as_of` looks back on it."""
    future = history.matches.with_row_index("row").filter(
        HAS_RESULT, pl.col("date") > latest_today()
    )
    if future.is_empty():
        return
    fixtures = {m.result["row"] for cup in history.progress for m in cup.meetings() if m.result}
    for row in () if history.as_of else future.iter_rows(named=True):
        if row["row"] not in fixtures:
            raise FormbookError(
                f"{place(row)}: {row['home_team']} v {row['away_team']} has a score, but "
                f"{row['date']} is in the future. Correct the date, or leave the score empty."
            )
    history.notes.insert(
        0,
        f"This is a scenario: {future.height} of the results, from {future['date'][0]} on, "
        "cannot have been played yet.",
    )
