"""The commands that forecast and rank: forecast, match, table and ratings."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import league_views, match_views, race_views, tournament_views, views
from formbook.cli import options as o
from formbook.cli.render import emit, save
from formbook.errors import FormbookError


def forecast(
    competition: o.Competition,
    files: o.MoreFiles = None,
    results: o.Results = None,
    given: Annotated[
        list[str] | None,
        Option("--if", metavar="RESULT", help='Suppose "Japan 0-1 Qatar", or "Japan beat Qatar".'),
    ] = None,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    sims: o.Sims = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
    simulation: o.Simulation = None,
    team: Annotated[
        str | None, Option(metavar="NAME", help="Show this team's places, matches and opponents.")
    ] = None,
    policies: o.Policies = None,
    feeds: o.Feeds = None,
    order: o.Orders = None,
    season: o.Season = None,
    division: o.Division = None,
    stage: o.Stage = None,
    pool: o.Pool = None,
    meetings: o.Meetings = None,
    withdrawn: o.Withdrawn = None,
    roster: o.Roster = None,
    squad: o.Squad = None,
    without: o.Without = None,
    event: Annotated[
        str | None, Option(metavar="NAME", help="For races: show this event's whole field.")
    ] = None,
    dispersion: o.Dispersion = None,
    noise: o.Noise = None,
    rho: o.Rho = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Chances in a tournament, a league season or a championship."""
    results = [*(files or ()), *(results or ())]
    cup: Any = formbook.forecast(
        competition,
        results,
        given=given or (),
        as_of=as_of,
        model=model,
        sims=sims,
        seed=seed,
        threads=threads,
        scheduler=scheduler,
        order=o.orders(order),
        simulation=simulation,
        policies=policies,
        feeds=feeds or (),
        season=season,
        division=division,
        stage=stage,
        pool=pool,
        meetings=meetings,
        withdrawn=o.withdrawals(withdrawn),
        roster=roster,
        squad=squad,
        without=without or (),
        dispersion=dispersion,
        noise=noise,
        rho=rho,
        **o.reading(columns, dates, new_team),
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
    screen: Any = league_views if hasattr(cup, "zones") else tournament_views
    emit(cup, json, lambda cup: screen.road(cup, chosen) if chosen else screen.forecast(cup))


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
    pool: o.Pool = None,
    results: o.Results = None,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    dispersion: o.Dispersion = None,
    noise: o.Noise = None,
    rho: o.Rho = None,
    odds: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="HOME DRAW AWAY", help="Blend in this match's own decimal odds."),
    ] = None,
    own_odds: Annotated[float, Option(metavar="SHARE", help="The weight of --odds.")] = 0.5,
    margin: o.Margin = None,
    explain: Annotated[
        bool, Option("--explain", help="Show how each cause moves an even match to this forecast.")
    ] = False,
    styles: Annotated[
        Path | None, Option(metavar="FILE.json", help="Explain, with an experiment's style grid.")
    ] = None,
    policies: o.Policies = None,
    feeds: o.Feeds = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    json: o.Json = False,
) -> None:
    """One match: result, scores, totals, handicaps and fair odds."""
    game = formbook.match(
        home,
        away,
        results or (),
        neutral=neutral,
        competition=competition,
        pool=pool,
        as_of=as_of,
        model=model,
        dispersion=dispersion,
        noise=noise,
        rho=rho,
        odds=odds,
        own_odds=own_odds,
        margin=margin,
        explain=explain,
        styles=styles,
        policies=policies,
        feeds=feeds or (),
        **o.reading(columns, dates, new_team),
    )
    emit(game, json, match_views.match)


def table(
    competition: o.Competition,
    files: o.MoreFiles = None,
    results: o.Results = None,
    as_of: o.AsOf = None,
    seed: o.Seed = 0,
    order: o.Orders = None,
    season: o.Season = None,
    division: o.Division = None,
    stage: o.Stage = None,
    pool: o.Pool = None,
    meetings: o.Meetings = None,
    withdrawn: o.Withdrawn = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """The standings, with the rule that decided each place."""
    reading = o.reading(columns, dates, new_team)
    results = [*(files or ()), *(results or ())]
    standings = formbook.table(
        competition,
        results,
        as_of=as_of,
        seed=seed,
        order=o.orders(order),
        season=season,
        division=division,
        stage=stage,
        pool=pool,
        meetings=meetings,
        withdrawn=o.withdrawals(withdrawn),
        **reading,
    )
    save(standings, out)
    emit(standings, json, views.table)


def ratings(
    pool: o.Pool = None,
    results: o.Results = None,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    idle: Annotated[bool, Option("--idle", help="Include teams unseen for four years.")] = False,
    discipline: o.Discipline = None,
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """A pool's teams, best first."""
    reading = o.reading(columns, dates, new_team)
    rated = formbook.ratings(
        pool, results or (), as_of=as_of, model=model, idle=idle, discipline=discipline, **reading
    )
    save(rated, out)
    emit(rated, json, views.ratings)
