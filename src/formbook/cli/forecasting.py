"""The commands that forecast and rank: forecast, match, table and ratings."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import forecast_views, match_views, race_views, views
from formbook.cli import options as o
from formbook.cli.render import emit, save
from formbook.errors import FormbookError


@o.takes(
    "results",
    "as_of",
    "model",
    "sims",
    "seed",
    "threads",
    "scheduler",
    "simulation",
    *o.NEWS,
    "order",
    *o.LEAGUE,
    *o.FIELD,
    *o.SCORES,
    *o.FILES,
    "seeds",
)
def forecast(
    competition: o.Competition,
    files: o.MoreFiles = None,
    given: Annotated[
        list[str] | None,
        Option(
            "--if",
            metavar="RESULT",
            help='"Japan 0-1 Qatar", "Japan beat Qatar", "Japan finish 2nd".',
        ),
    ] = None,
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
    """Chances in a tournament, a league season or a championship."""
    results = [*(files or ()), *options.pop("results", ())]
    cup: Any = formbook.forecast(
        competition,
        results,
        given=given or (),
        **options,
    )
    races = hasattr(cup, "medals")
    if team and races:
        raise FormbookError("--team is for tournaments and leagues. For a race, use --event.")
    if event and not races:
        raise FormbookError("--event is for championships of races. For one side, use --team.")
    chosen = cup.event(event) if event else cup.team(team) if team else None
    save(cup, out)
    if races:
        emit(cup, json, lambda cup: race_views.championship(cup, chosen))
        return
    emit(
        cup,
        json,
        lambda cup: forecast_views.team(cup, chosen) if chosen else forecast_views.forecast(cup),
    )


@o.takes("pool", "results", "as_of", "model", *o.SCORES, "margin", *o.NEWS, *o.FILES)
def match(
    home: Annotated[str, Argument(help="The first team.")],
    away: Annotated[str, Argument(help="The second team.")],
    neutral: Annotated[
        bool | None,
        Option(
            "--neutral/--at-home",
            help="By default, the venue of their coming fixture, or else the first team's ground.",
            show_default=False,
        ),
    ] = None,
    competition: Annotated[
        str | None, Option(metavar="NAME", help="The tournament or league that it belongs to.")
    ] = None,
    odds: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="HOME DRAW AWAY", help="Blend in this match's own decimal odds."),
    ] = None,
    own_odds: Annotated[float, Option(metavar="SHARE", help="The weight of --odds.")] = 0.5,
    explain: Annotated[
        bool, Option("--explain", help="Show how each cause moves an even match to this forecast.")
    ] = False,
    styles: Annotated[
        Path | None, Option(metavar="FILE.json", help="Explain, with an experiment's style grid.")
    ] = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """One match: result, scores, totals, handicaps and fair odds."""
    game = formbook.match(
        home,
        away,
        neutral=neutral,
        competition=competition,
        odds=odds,
        own_odds=own_odds,
        explain=explain,
        styles=styles,
        **options,
    )
    emit(game, json, match_views.match)


@o.takes("results", "as_of", "seed", "order", *o.LEAGUE, *o.FILES)
def table(
    competition: o.Competition,
    files: o.MoreFiles = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """The standings, with the rule that decided each place."""
    results = [*(files or ()), *options.pop("results", ())]
    standings = formbook.table(
        competition,
        results,
        **options,
    )
    save(standings, out)
    emit(standings, json, views.table)


@o.takes("pool", "results", "as_of", "model", "discipline", *o.FILES)
def ratings(
    idle: Annotated[bool, Option("--idle", help="Include teams unseen for four years.")] = False,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """A pool's teams, best first."""
    rated = formbook.ratings(idle=idle, **options)
    save(rated, out)
    emit(rated, json, views.ratings)
