"""The commands that change and list the store."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid, save, say

if TYPE_CHECKING:
    from formbook.data.store.receipts import Listing, Receipt

_KINDS = "results, races, rankings, squad-values, point-adjustments, feeds or aliases"
_HIDDEN = {"typed", "folded", "reply", "note", "line", "recorded_at"}
_OF_MATCHES = ("date", "home_team", "home_score", "away_score", "away_team", "status", "tournament")

Pool = Annotated[str, Option(metavar="NAME", help="The pool, such as men-international.")]
Kind = Annotated[str, Option(metavar="NAME", help=f"{_KINDS}.")]
FileKind = Annotated[
    str | None, Option("--kind", metavar="NAME", help=f"What the files hold: odds, {_KINDS}.")
]
Meeting = Annotated[str | None, Option("--date", metavar="DATE", help="Which meeting is meant.")]
Tournament = Annotated[str | None, Option(metavar="NAME", help="The tournament of a typed score.")]
Neutral = Annotated[
    bool | None, Option("--neutral/--home", help="On neutral ground, or at the first team's home.")
]


@o.takes(*o.FILES, "discipline")
def add(
    sources: Annotated[
        list[str], Argument(metavar="FILE...", help='Files, or a score like "Japan 2-1 Qatar".')
    ],
    pool: Pool,
    observed_at: Annotated[
        str | None, Option(metavar="TIME", help="When this became known; UTC unless it has a zone.")
    ] = None,
    backfill: Annotated[
        bool, Option("--backfill", help="Count each row as known from the end of its day.")
    ] = False,
    kind: FileKind = None,
    date: Annotated[
        str | None,
        Option("--date", metavar="DATE", help="The day of a typed score or an undated ranking."),
    ] = None,
    tournament: Tournament = None,
    neutral: Neutral = None,
    new_pool: Annotated[
        bool, Option("--new-pool", help="A real new pool, not a misspelling.")
    ] = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Store results, odds, rankings and other records."""
    receipt = formbook.add(
        sources,
        pool=pool,
        observed_at=observed_at,
        backfill=backfill,
        kind=kind,
        date=date,
        tournament=tournament,
        neutral=neutral,
        new_pool=new_pool,
        **options,
    )
    emit(receipt, json, _show_receipt)


def update(
    pool: Annotated[
        str | None,
        Argument(help="men-international (default), england, germany, spain, poland or biathlon."),
    ] = None,
    feeds: Annotated[
        str | None,
        Option(metavar="COMPETITION", help="Fetch its team news and weather instead of results."),
    ] = None,
    api_football: Annotated[
        str | None,
        Option(metavar="LEAGUE/SEASON", help="For --feeds of your own competition, as in 7/2027."),
    ] = None,
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="A mirror of the provider. Also FORMBOOK_BASE_URL."),
    ] = None,
    since: Annotated[int | None, Option(metavar="YEAR", help="The first season.")] = None,
    json: o.Json = False,
) -> None:
    """Download and store new results or matchday news. No other command uses the network."""
    receipt = formbook.update(
        pool,
        base_url=base_url,
        since=since,
        feeds=feeds,
        api_football=api_football,
        progress=_show_progress,
    )
    emit(receipt, json, _show_receipt)


@o.takes("pool", "as_of")
def stored(
    kind: Kind = "results",
    team: Annotated[str | None, Option(metavar="NAME", help="Only this team's records.")] = None,
    history: Annotated[bool, Option("--history", help="Show every version.")] = False,
    last: Annotated[int, Option(metavar="N", min=1, help="How many rows to print.")] = 20,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """List what is stored, and since when it has been known."""
    listing = formbook.stored(kind=kind, team=team, history=history, **options)
    save(listing, out)
    emit(listing, json, lambda shown: _show_listing(shown, last))


@o.takes(*o.FILES)
def correct(
    source: Annotated[
        str, Argument(metavar="SCORE", help='The right score, like "Japan 2-2 Qatar", or a file.')
    ],
    pool: Pool,
    date: Meeting = None,
    move_to: Annotated[str | None, Option(metavar="DATE", help="The right date.")] = None,
    tournament: Tournament = None,
    neutral: Neutral = None,
    kind: FileKind = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Store a new version of a match. Earlier days keep the old one."""
    receipt = formbook.correct(
        source,
        pool=pool,
        date=date,
        move_to=move_to,
        tournament=tournament,
        neutral=neutral,
        kind=kind,
        **options,
    )
    emit(receipt, json, _show_receipt)


def retract(
    record: Annotated[
        str, Argument(metavar="MATCH", help='"Japan v Qatar", or a number from `formbook stored`.')
    ],
    pool: Pool,
    date: Meeting = None,
    kind: Kind = "results",
    json: o.Json = False,
) -> None:
    """Withdraw a record. Earlier days keep it."""
    emit(formbook.retract(record, pool=pool, date=date, kind=kind), json, _show_receipt)


def alias(
    name: Annotated[str, Argument(help="The other spelling.")],
    team: Annotated[str, Argument(help="The team that it means.")],
    pool: Pool,
    json: o.Json = False,
) -> None:
    """Teach a pool another name for a team or an athlete."""
    emit(formbook.alias(name, team, pool=pool), json, _show_receipt)


def _show_progress(done: int, due: int, url: str) -> None:
    say(f"[{done + 1}/{due}] {url}", err=True)


def _show_receipt(receipt: "Receipt") -> None:
    for line in repr(receipt).split("\n"):
        say(line)


def _show_listing(listing: "Listing", last: int) -> None:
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
