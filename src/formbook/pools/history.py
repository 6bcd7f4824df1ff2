"""Load a pool's shipped, stored and given results, as of a day."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.competition import Competition
from formbook.competitions.format import Points
from formbook.competitions.leagues.format import League
from formbook.competitions.match import DOUBLE_FORFEIT
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.competitions.venues import with_venues
from formbook.data import store
from formbook.data.clubs import EUROPE, whole_of
from formbook.data.conflicts import refuse_two_scores
from formbook.data.gather import prepare, with_grounds
from formbook.data.matches import HAS_RESULT, LABELS, SCHEMA, conform, place, teams_of
from formbook.data.merge import merge
from formbook.data.names import Names
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.dates import latest_today
from formbook.data.spellings import fold
from formbook.data.tiers import with_divisions
from formbook.errors import FormbookError, did_you_mean
from formbook.goals.sports import FOOTBALL, MatchSport, match_sport
from formbook.notes import Note, Remedy, option
from formbook.pools.catalog import known_pools, known_teams, require_teams
from formbook.pools.entrants import enter, with_labels, with_rankings
from formbook.pools.identity import PoolIdentity, identify, identify_sport
from formbook.pools.league_labels import with_league_codes
from formbook.pools.parts import shared
from formbook.pools.result_checks import refuse_misdated
from formbook.pools.result_screen import own_rows, require_category, screen
from formbook.pools.routs import check_routs
from formbook.pools.shipped_fixtures import with_fixtures
from formbook.pools.snapshot import shipped
from formbook.pools.stored_names import respelled

_SCHEDULE = ("date", "home_team", "away_team", *LABELS, "neutral")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a user's files. `formbook.forecast` describes the options."""

    columns: Mapping[str, str] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    new_teams: Sequence[str] = ()

    def request(self, results: Source | Sequence[Source], as_of: date | None = None) -> "Request":
        names = (each.name for each in fields(ReadOptions) if hasattr(self, each.name))
        return Request(results, as_of, **{name: getattr(self, name) for name in names})


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions):
    """The same, for files that may be of matches."""

    sport: str | None = None

    def matches(self, results: Source | Sequence[Source]) -> pl.DataFrame:
        """The matches of these files alone, as a model takes them."""
        return alone(self.request(results))


@dataclass(frozen=True)
class Request(ReadOptions):
    """The files and the cutoff that the user has given."""

    results: Source | Sequence[Source] = ()
    as_of: date | None = None
    feeds: Source | Sequence[Source] = ()

    @cached_property
    def tables(self) -> list[pl.DataFrame]:
        if not self.has_files and not self.columns:
            return []
        from formbook.data.readers.matches.results import read_matches

        return read_matches(
            self.results,
            columns=self.columns,
            dates=self.dates,
            encoding=self.encoding,
            hypothetical=True,
        )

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
    identity: PoolIdentity
    progress: list[Progress]  # the competition asked for comes first
    notes: list[str] = field(default_factory=list)
    tournament: Competition | None = None  # the one asked for
    elsewhere: pl.DataFrame = field(default_factory=SCHEMA.to_frame)  # the rest of europe's results
    sport: MatchSport = field(default_factory=lambda: match_sport(FOOTBALL))
    subjects: Collection[str] = ()  # the teams asked about, unless it is all of them

    @property
    def kind(self) -> str:
        return str(self.identity.kind)

    @cached_property
    def rated(self) -> pl.DataFrame:
        """The matches as a model takes them, with a label for each division that has none."""
        if whole_of(self.pool) == EUROPE:
            return with_league_codes(self.matches)
        return self.matches if self.kind == "nations" else with_divisions(self.matches)

    @property
    def today(self) -> date:
        return self.as_of or date.today()


def load(
    pool: str | None,
    request: Request,
    tournament: Competition | None = None,
    orders: Sequence[Sequence[str]] = (),
    league: tuple[str, League] | None = None,
) -> History:
    """Lay the given files over the store, and that over the competitions' own results."""
    stored, aliases, notes = _stored(pool, request.as_of)
    given, identity = screen(pool, request.tables, *stored)
    if pool and not request.as_of:
        given = [with_fixtures(pool, table) if _is_undated(table) else table for table in given]
    given = _dated(given, stored, request.as_of, notes)
    known = set(known_teams(pool) if pool else ()).union(*map(teams_of, stored))
    names = Names(known, pool, aliases)
    if pool and not names.known and pool not in (pools := known_pools(of_races=False)):
        require_teams(pool)
        if not (given or tournament or league):
            raise FormbookError(
                f'Nothing is known of the pool "{pool}".{did_you_mean(pool, pools)} '
                "`formbook list` shows the pools, and `formbook add` starts one."
            )
        if not catalog.leagues(pool) and (hint := did_you_mean(pool, pools)):
            raise FormbookError(f'Nothing is known of the pool "{pool}".{hint}')
    if tournament:
        require_category(pool, tournament.spec.title, tournament.label)
        tournament = enter(tournament, names, given, request.new_teams)
        tournament = with_rankings(tournament, pool, request.as_of)
        names.entrants = tournament.teams
    leagues = catalog.leagues(pool) if pool else {}
    own = [table for name, spec in leagues.items() for table in spec.results(f"{name}.toml")]
    if league and league[1] not in leagues.values():
        listed = [team for facts in league[1].seasons.values() for team in facts.teams]
        names.admit(request.new_teams if names.known else listed)
        own += map(names.resolve, league[1].results(f"{league[0]}.toml"))
    given = prepare(given, names, request.new_teams)

    snapshot, elsewhere = shipped(pool), SCHEMA.to_frame()
    if pool and snapshot and whole_of(pool) == EUROPE:
        beneath, elsewhere, found = shared(pool, snapshot, [*stored, *given], request.as_of)
        own, notes = own + beneath, notes + found
        if pool == EUROPE:
            names.admit(set().union(*map(teams_of, [*beneath, elsewhere])))
    elif snapshot and snapshot.coverage:
        last = tournament.end if tournament and tournament.spec.stages else date.min
        needed = snapshot.recent["date"] <= max(request.as_of or date.max, last)
        own += [snapshot.recent] * needed.any()
    cups = [tournament] if tournament else []
    cups += _in_play(pool, request.as_of, [*stored, *given], tournament)
    matches = merge([*(cup.results() for cup in reversed(cups)), *own, *stored, *given])
    format_ = tournament.spec if tournament else league[1] if league else None
    sport = identify_sport(
        pool, [request.sport, format_.sport if format_ else None], matches, notes
    )
    if not isinstance(request.feeds, Sequence) or len(request.feeds):
        sport.require_football("Matchday news")
    if tournament and not sport.is_football:
        spec = tournament.spec.of_sport(sport.name, Points(**sport.points))
        tournament = Competition(tournament.name, spec)
    if tournament:
        cups[0] = tournament = with_labels(tournament, matches)
        if tournament.labels:
            text = f"Assumed: the matches labelled {' or '.join(tournament.labels)} are its own."
            notes.append(Note(text, Remedy("The format's `tournament` names another label.")))
    over = HAS_RESULT | (pl.col("status") == DOUBLE_FORFEIT)
    hidden = over & (pl.col("date") >= (request.as_of or date.max))
    matches, coming = matches.filter(~hidden), conform(matches.filter(hidden).select(_SCHEDULE))

    identity = identify(pool, matches, identity)
    history = History(pool, request.as_of, matches, coming, names, identity, [], notes, tournament)
    history.elsewhere, history.sport = with_league_codes(elsewhere), sport
    if tournament:
        history.subjects = tournament.teams
    elif league:
        history.subjects = _clubs(league[1], matches)
    for cup in reversed(cups):
        real = [_order(order, cup, names) for order in orders] if cup is tournament else []
        history.progress.insert(0, Progress(cup, rows_of(cup, matches, coming), real))
        history.matches = matches = with_venues(matches, history.progress[0])
    history.matches = with_grounds(matches, [*own, *stored, *given], history.kind)
    for misfit in history.progress[0].misfits if tournament else ():
        if misfit.claimed:
            raise FormbookError(misfit.message)
        history.notes.append(misfit.message)
    _check_future(history)
    if not (pool or tournament or league):
        _note_few(history)
    for table in given:
        refuse_misdated(pool, table, matches)
        refuse_two_scores(table.filter(~pl.col("typed"), pl.col("season").is_not_null()))
        check_routs(pool, table, matches)
    return history


def alone(request: Request) -> pl.DataFrame:
    """The matches of some files, with no pool, as a model takes them."""
    for table in request.tables:
        if _is_undated(table):
            raise FormbookError(f"{table['source'][0]}: the results need a date column.")
    return load(None, request).rated


def _stored(
    pool: str | None, as_of: date | None
) -> tuple[list[pl.DataFrame], dict[str, str], list[str]]:
    """A pool's stored rows, the aliases of its teams, and a note of any rows left out."""
    if not pool:
        return [], {}, []
    rows, notes = own_rows(pool, store.visible(pool, as_of=as_of, to_merge=True))
    aliases = store.stored_aliases(pool)
    if whole_of(pool) == EUROPE:
        rows, linked = respelled(pool, rows)
        aliases = {alias: linked.get(fold(team), team) for alias, team in aliases.items()} | linked
    return [rows], aliases, notes


def _clubs(league: League, matches: pl.DataFrame) -> set[str]:
    """Those that have played in a league within a year of its last match."""
    labels = [
        each for each in matches["tournament"].drop_nulls().unique() if league.answers_to(each)
    ]
    rows = matches.select("date", "home_team", "away_team", "tournament")
    rows = rows.filter(pl.col("tournament").is_in(labels))
    return teams_of(rows.filter(pl.col("date") > pl.col("date").max() - timedelta(365)))


def _is_undated(table: pl.DataFrame) -> bool:
    return table.filter(HAS_RESULT)["date"].has_nulls()


def _dated(
    tables: list[pl.DataFrame], stored: list[pl.DataFrame], as_of: date | None, notes: list[str]
) -> list[pl.DataFrame]:
    """One file with no dates, such as a results grid, is taken to be of yesterday."""
    undated = [table for table in tables if _is_undated(table)]
    if not undated:
        return tables
    source = undated[-1]["source"][0]
    if as_of or stored or len(undated) > 1:
        others = "--as-of" if as_of else "a pool's results" if stored else "another undated file"
        raise FormbookError(
            f"{source}: its results have no dates, so they cannot go with {others}. "
            "Add a date column, or use the file alone."
        )
    notes.append(f"Assumed: {source} has no dates, so its results are all rated as of yesterday.")
    day = pl.col("date").fill_null(pl.when(HAS_RESULT).then(date.today() - timedelta(1)))
    return [table.with_columns(day) if table is undated[0] else table for table in tables]


def _in_play(
    pool: str | None, as_of: date | None, tables: list[pl.DataFrame], asked: Competition | None
) -> list[Competition]:
    """The pool's other shipped competitions, less those that its snapshot stands in for."""
    horizon = date.min
    if snapshot := shipped(pool):
        firsts = [table["date"].drop_nulls().sort().first() for table in tables]
        earliest = min((day for day in (as_of, *firsts) if isinstance(day, date)), default=date.max)
        first, last = snapshot.checkpoints[0].cutoff, snapshot.whole.cutoff
        horizon = last if earliest >= last else first
        if asked and pool == EUROPE and earliest >= last and not any(map(len, tables)):
            return []  # their results are among its recent ones
    entries = (entry for entry in catalog.entries() if entry.pool == pool and entry.end >= horizon)
    return [
        catalog.shipped(entry.name) for entry in entries if not asked or entry.name != asked.name
    ]


def _order(order: Sequence[str], tournament: Competition, names: Names) -> list[str]:
    teams = [names.require(team.strip(), "--order") for team in order]
    if len(set(teams)) < max(len(teams), 2) or not set(teams) <= set(
        tournament.teams if tournament.tables else ()
    ):
        raise FormbookError(
            f'--order "{",".join(order)}": name two or more teams from the groups of '
            f"{tournament.name}, best first, with commas between them."
        )
    return teams


def _note_few(history: History) -> None:
    """A day's internationals were more likely meant to go on top of the shipped ratings."""
    count = history.matches["home_score"].count()
    if history.kind == "nations" and 0 < count < 2 * len(teams_of(history.matches)):
        text = f"These ratings rest only on the results given ({count}), which say very little."
        mend = Remedy("{} adds them to a pool's, such as men-international.", option("--pool"))
        history.notes.append(Note(text, mend))


def _check_future(history: History) -> None:
    """A result from the future is a slip, unless it is a fixture's or `as_of` looks back on it."""
    future = history.matches.with_row_index("row").filter(
        HAS_RESULT, pl.col("date") > latest_today()
    )
    if future.is_empty():
        return
    fixtures = {m.result["row"] for cup in history.progress for m in cup.matches if m.result}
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
