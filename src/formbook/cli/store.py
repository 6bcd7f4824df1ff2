"""The commands that change and list the store."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import formbook
from formbook.cli import options as o
from formbook.cli.options import REQUIRED, argument, flag, option
from formbook.cli.render import emit, grid, say

if TYPE_CHECKING:
    from formbook.data.store.summaries import ChangeSummary, StoredRecords

_KINDS = "results, races, rankings, squad-values, point-adjustments, feeds or aliases"
_HIDDEN = {"typed", "folded", "reply", "note", "line", "recorded_at"}
_OF_MATCHES = ("date", "home_team", "home_score", "away_score", "away_team", "status", "tournament")

_POOL = option("--pool NAME", "The pool, such as men-international.", default=REQUIRED)
_KIND = option("--kind NAME", f"The kind of record: {_KINDS}.", default="results")
_FILE_KIND = option("--kind NAME", f"What the files hold: odds, {_KINDS}.")
_MEETING = option("--date DATE", "The date of the match, if the two teams have met more than once.")
_TOURNAMENT = option("--tournament NAME", "The competition that the match belongs to.")
_NEUTRAL = flag("--neutral/--home", "On neutral ground, or at the first team's home.", None)


@o.takes(
    *o.FILES,
    "discipline",
    sources=argument("FILE", 'Files, or a score like "Japan 2-1 Qatar".', list[str]),
    pool=_POOL,
    observed_at=option(
        "--observed-at TIME",
        "When this became known, in UTC unless it has a zone. By default, now.",
    ),
    backfill=flag("--backfill", "Count each row as known from the end of its own day."),
    kind=_FILE_KIND,
    date=option(
        "--date DATE",
        "The day of a typed score, or of a file with no dates. By default, a typed score takes "
        "the day of its fixture, or else today.",
    ),
    tournament=_TOURNAMENT,
    neutral=_NEUTRAL,
    new_pool=flag("--new-pool", "Create the pool, although its name is close to an existing one."),
)
def add(json: o.Json = False, **options: Any) -> None:
    """Store results, odds, rankings and other records."""
    emit(formbook.add(**options), json, _show_changes)


@o.takes(
    "new_teams",
    pool=argument(
        "POOL",
        "men-international (default), women-international, europe, a country of it such as italy, "
        "or biathlon.",
        default=None,
    ),
    feeds=option("--feeds COMPETITION", "Fetch its team news and weather instead of results."),
    api_football=option(
        "--api-football LEAGUE/SEASON",
        "API-Football's league and season for --feeds, as in 7/2027.",
    ),
    base_url=option(
        "--base-url URL", "Download from this mirror. FORMBOOK_BASE_URL does the same."
    ),
    since=option(
        "--since YEAR",
        "The first season to fetch. For clubs, the default is the first that the shipped ratings "
        "lack.",
        int,
    ),
)
def update(json: o.Json = False, **options: Any) -> None:
    """Download and store new results or team news.

    No other command uses the network.
    """
    emit(formbook.update(progress=_show_progress, **options), json, _show_changes)


@o.takes(
    "pool",
    "as_of",
    kind=_KIND,
    team=option("--team NAME", "Only this team's records."),
    history=flag("--history", "Show every version of each record."),
)
def stored(
    last: Annotated[int, Option(metavar="N", min=1, help="How many rows to print.")] = 20,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """List what is stored, and since when it has been known."""
    emit(formbook.stored(**options), json, lambda listing: _show_listing(listing, last), out)


@o.takes(
    *o.READING,
    source=argument("SCORE", 'The right score, like "Japan 2-2 Qatar", or a file.'),
    pool=_POOL,
    date=_MEETING,
    move_to=option("--move-to DATE", "The right date."),
    tournament=_TOURNAMENT,
    neutral=_NEUTRAL,
    kind=_FILE_KIND,
)
def correct(json: o.Json = False, **options: Any) -> None:
    """Correct a stored match.

    A forecast --as-of an earlier day still sees the old version.
    """
    emit(formbook.correct(**options), json, _show_changes)


@o.takes(
    record=argument("MATCH", '"Japan v Qatar", or a number from `formbook stored`.'),
    pool=_POOL,
    date=_MEETING,
    kind=_KIND,
)
def retract(json: o.Json = False, **options: Any) -> None:
    """Withdraw a stored record.

    A forecast --as-of an earlier day still sees it. If a match is both typed and in a file, your
    typed copy goes first. With --date, a result that ships with Formbook can be withdrawn too.
    """
    emit(formbook.retract(**options), json, _show_changes)


@o.takes(
    name=argument("NAME", "The other spelling."),
    team=argument("TEAM", "The team that it means."),
    pool=_POOL,
)
def alias(json: o.Json = False, **options: Any) -> None:
    """Teach a pool another name for a team or an athlete."""
    emit(formbook.alias(**options), json, _show_changes)


def _show_progress(done: int, due: int, url: str) -> None:
    say(f"[{done + 1}/{due}] {url}", err=True)


def _show_changes(summary: "ChangeSummary") -> None:
    for line in repr(summary).split("\n"):
        say(line)


def _show_listing(listing: "StoredRecords", last: int) -> None:
    rows = listing.to_frame()
    if rows.is_empty():
        say("Nothing is stored. `formbook add` and `formbook update` fill the store.")
        return
    names = [name for name in rows.columns if name not in _HIDDEN]
    if "home_team" in names:
        names = ["record", "action", *_OF_MATCHES, "source", "observed_at", "backfilled"]
    shown = rows.tail(min(last, rows.height) if "record" in rows else rows.height)
    shown = shown.select(name for name in names if name in rows and shown[name].count())
    left = [i for i, column in enumerate(shown) if not column.dtype.is_numeric()]
    grid(shown.columns, ([*map(_cell, row)] for row in shown.rows()), left)
    if shown.height < rows.height:
        say(f"The last {last} of {rows.height:,}. See --last, --team and --out.", dim=True)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else ""
    return f"{value:%Y-%m-%d %H:%M} UTC" if isinstance(value, datetime) else value
