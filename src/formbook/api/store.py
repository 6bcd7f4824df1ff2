"""The public functions that change and list the store."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from os import PathLike

from formbook.data.readers import DateOrder, Source
from formbook.data.store.clocks import chosen_clock
from formbook.data.store.importer import Importer
from formbook.data.store.summaries import ChangeSummary, StoredRecords
from formbook.errors import FormbookError
from formbook.forecasts.arguments import Day, day, several
from formbook.pools import edits, updates


def add(
    sources: Source | Sequence[Source],
    *,
    pool: str,
    observed_at: datetime | Day | None = None,
    backfill: bool = False,
    kind: str | None = None,
    date: Day | None = None,
    tournament: str | None = None,
    neutral: bool | None = None,
    new_pool: bool = False,
    new_teams: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    discipline: str | None = None,
    sport: str | None = None,
) -> ChangeSummary:
    """Store results, odds, rankings or other records: all of them, or none.

    Args:
        sources: Files, frames, or scores such as "Japan 2-1 Qatar".
        pool: The pool to store them in.
        observed_at: When they became known, in UTC unless it has a zone. By default, now.
        backfill: Count each row as known from the end of its day, as in a pool's first import.
        kind: What the files hold, such as "odds" or "rankings", where that is not recognised.
        date: The day of a typed score or an undated ranking.
        tournament: The competition of a typed score.
        neutral: Whether a typed score was on neutral ground.
        new_pool: Create the pool, although its name is close to an existing one.
        discipline: The kind of race, where a file does not say.
        sport: The sport of the matches. The pool remembers it.
        columns, dates, encoding, new_teams: As for `forecast`.

    Returns:
        A `ChangeSummary` of what was new, changed or already stored.

    Example:
        >>> fb.add("Japan 2-1 Qatar", pool="men-international", date="2026-12-20").tallies[0].new
        1
    """
    clock = chosen_clock(observed_at, backfill)
    importer = Importer(kind, day(date, "--date"), tournament, neutral, columns, dates, encoding)
    return edits.add(
        several(sources), pool, importer, clock, new_teams, new_pool, discipline, sport
    )


def update(
    pool: str | None = None,
    *,
    base_url: str | None = None,
    since: int | None = None,
    new_teams: Iterable[str] = (),
    feeds: str | PathLike[str] | None = None,
    api_football: str | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> ChangeSummary:
    """Download and store new results or team news. No other function uses the network.

    Args:
        pool: "men-international", which is the default, "women-international", "europe", one of
            its countries' pools, such as "italy", or "biathlon".
        base_url: A mirror of every provider, with each provider's own paths under it, such as
            mmz4281/2627/E0.csv. By default, FORMBOOK_BASE_URL if that is set.
        since: The year of the first season to fetch. For clubs, the default is the first that the
            shipped ratings lack.
        new_teams: Clubs that are new, though their names resemble those of known ones.
        feeds: A competition whose team news and weather to fetch, instead of results. The news
            needs API_FOOTBALL_KEY, and one run fetches at most 40 matches. If one feed fails, the
            rest are stored. FORMBOOK_API_FOOTBALL_URL and FORMBOOK_OPEN_METEO_URL replace the
            addresses.
        api_football: That provider's league and season, such as "7/2027", if it is not shipped.
        progress: Called before each file with the number done, the number due and its URL.

    Returns:
        A `ChangeSummary`, as from `add`.

    Example:
        >>> fb.update().pool
        'men-international'
    """
    if feeds:
        if base_url or since:
            raise FormbookError(
                "--base-url and --since are for results. For feeds, set "
                "FORMBOOK_API_FOOTBALL_URL or FORMBOOK_OPEN_METEO_URL."
            )
        return updates.update_feeds(feeds, pool, api_football, progress)
    if api_football:
        raise FormbookError("--api-football goes with --feeds COMPETITION.")
    return updates.update_results(pool, base_url, since, new_teams, progress)


def stored(
    pool: str | None = None,
    *,
    kind: str = "results",
    team: str | None = None,
    as_of: Day | None = None,
    history: bool = False,
) -> StoredRecords:
    """List what is stored, and since when it has been known.

    Args:
        pool: Whose records to list. With none, each pool's records are counted.
        kind: "results", "races", "rankings", "squad-values", "point-adjustments", "feeds" or
            "aliases".
        team: Only this team's records.
        as_of: Only what was known before this day.
        history: Every version of each record, and not only the latest.

    Returns:
        The `StoredRecords`, with their `rows`.

    Example:
        >>> _ = fb.add("Iran 1-1 Iraq", pool="men-international", date="2026-12-20")
        >>> fb.stored("men-international", team="Iran").rows["away_team"][-1]
        'Iraq'
    """
    return edits.stored(pool, kind, team, day(as_of, "--as-of"), history)


def correct(
    source: Source,
    *,
    pool: str,
    date: Day | None = None,
    move_to: Day | None = None,
    tournament: str | None = None,
    neutral: bool | None = None,
    kind: str | None = None,
    new_teams: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> ChangeSummary:
    """Correct a match, or a file's rows. A forecast of an earlier day still sees the old version.

    Args:
        source: The right score, such as "Japan 2-2 Qatar", or a file or a frame.
        pool: The pool that has the record.
        date: The day of the match, if the two teams have met more than once.
        move_to: Its right date.
        tournament: Its right tournament.
        neutral: Whether it was on neutral ground.
        kind, columns, dates, encoding, new_teams: As for `add`.

    Returns:
        A `ChangeSummary`, as from `add`.

    Example:
        >>> _ = fb.add("Oman 2-1 Syria", pool="men-international", date="2026-12-20")
        >>> fixed = fb.correct("Oman 2-2 Syria", pool="men-international", date="2026-12-20")
        >>> fixed.tallies[0].changed
        1
    """
    importer = Importer(kind, day(date, "--date"), tournament, neutral, columns, dates, encoding)
    return edits.correct(source, pool, importer, day(move_to, "--move-to"), new_teams)


def retract(
    record: str | int, *, pool: str, date: Day | None = None, kind: str = "results"
) -> ChangeSummary:
    """Withdraw a record. A forecast of an earlier day still sees it.

    Args:
        record: A match, such as "Japan v Qatar", or any record's number in `stored`.
        pool: The pool that has the record.
        date: The day of the match, if the two teams have met more than once.
        kind: As for `stored`.

    Returns:
        A `ChangeSummary`, as from `add`.

    Example:
        >>> _ = fb.add("Peru 0-1 Chile", pool="men-international", date="2026-12-20")
        >>> gone = fb.retract("Peru v Chile", pool="men-international", date="2026-12-20")
        >>> gone.tallies[0].retracted
        1
    """
    return edits.retract(str(record), pool, day(date, "--date"), kind)


def alias(name: str, team: str, *, pool: str) -> ChangeSummary:
    """Teach a pool another name. What is stored under that name becomes the team's.

    Args:
        name: The other spelling.
        team: The team or athlete that it means.
        pool: The pool that knows them.

    Returns:
        A `ChangeSummary`, as from `add`.

    Example:
        >>> _ = fb.alias("Samurai Blue", "Japan", pool="men-international")
        >>> fb.match("Samurai Blue", "Iran").home
        'Japan'
    """
    return edits.alias(name, team, pool)
