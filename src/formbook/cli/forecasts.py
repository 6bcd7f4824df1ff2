"""The commands that forecast and rank: forecast, match, table and ratings."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import formbook
from formbook.cli import forecast_views, match_views, race_views, views
from formbook.cli import options as o
from formbook.cli.options import argument, flag, option
from formbook.cli.render import emit, say

_PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".pdf")  # the chart refuses all but the first


@o.takes(
    "more_results",
    *o.RUN,
    "scheduler",
    *o.NEWS,
    *o.MARKET,
    *o.LEAGUE,
    *o.FIELD,
    *o.SCORES,
    *o.FILES,
    given=option(
        "--if RESULT",
        'Suppose that this happens: "Japan 0-1 Qatar", "Japan beat Qatar", "Japan finish 2nd" or '
        '"Japan 1-0 Qatar after 63 minutes".',
        list[str],
    ),
)
def forecast(
    competition: o.Competition,
    team: Annotated[
        str | None, Option(metavar="NAME", help="Show this team's places, matches and opponents.")
    ] = None,
    event: Annotated[
        str | None, Option(metavar="NAME", help="For races: show this event's whole field.")
    ] = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Forecast a tournament, a league season or a championship."""
    made = formbook.forecast(competition, **options)
    field = made.event(event) if event else None
    if team:
        row = made.team(team)
        emit(made, json, lambda _: forecast_views.team(made, row), out)
    elif made.events:
        emit(made, json, lambda _: race_views.championship(made, field), out)
    else:
        emit(made, json, forecast_views.forecast, out)


@o.takes(
    "pool",
    "results",
    "as_of",
    "model",
    *o.SCORES,
    "margin",
    *o.NEWS,
    *o.FILES,
    home=argument("HOME", "The first team."),
    away=argument("AWAY", "The second team."),
    neutral=flag(
        "--neutral/--at-home",
        "Play on neutral ground, or at the first team's. By default, the venue is that of their "
        "coming fixture, or else the first team's ground.",
        None,
    ),
    competition=option("--competition NAME", "The tournament or league that it belongs to."),
    odds=option(
        "--odds HOME DRAW AWAY",
        "Blend in this match's own decimal odds.",
        tuple[float, float, float],
    ),
    own_odds=option("--own-odds SHARE", "The weight of --odds, from 0 to 1.", float, 0.5),
    minute=option(
        "--minute N",
        "The minutes played: 63, 63:20, 45+2, HT, 90+3 or FT. In extra time: 91 to 120, 105+1, "
        "ET HT, or AET for a shoot-out. Unless the match is a known knockout, write ET 95 up to "
        "minute 100.",
    ),
    score=option("--score 1-0", "The score at that minute, with the first team's goals first."),
    red=option("--red SIDE", "A red card for home, away or a named team.", list[str]),
    events=option(
        "--events FILE", "A file of goals and red cards, for the chances minute by minute.", Path
    ),
    explain=flag(
        "--explain", "Show how much strength, venue and each adjustment add to the chances."
    ),
    styles=option(
        "--styles FILE.json", "Explain, and show the playing styles that an experiment found.", Path
    ),
)
def match(out: o.OutOrChart = None, json: o.Json = False, **options: Any) -> None:
    """Forecast one match: result, scores, totals and fair odds."""
    game = formbook.match(**options)
    if out and out.suffix.lower() in _PICTURES:
        say(f"Wrote {game.chart().save(out)}.", err=True)
        out = None
    emit(game, json, match_views.match, out)


@o.takes("more_results", "results", "as_of", "seed", "order", *o.LEAGUE, *o.FILES)
def table(
    competition: o.Competition, out: o.Out = None, json: o.Json = False, **options: Any
) -> None:
    """Show the standings, and the rule that decided each place."""
    emit(formbook.table(competition, **options), json, views.table, out)


@o.takes(
    "pool",
    "results",
    "as_of",
    "model",
    "discipline",
    *o.FILES,
    idle=flag("--idle", "Include teams that have not played for four years (in europe, one)."),
    leagues=flag("--leagues", "Rank Europe's leagues, by the mean of their clubs."),
    country=o.option("--country NAME", "Show only this country's clubs."),
)
def ratings(out: o.Out = None, json: o.Json = False, **options: Any) -> None:
    """Rank the teams or athletes of a pool."""
    emit(formbook.ratings(**options), json, views.ratings, out)
