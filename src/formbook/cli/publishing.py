"""The command that writes a site: publish."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid, say

if TYPE_CHECKING:
    from formbook.api.publishing import Site


def publish(
    competitions: Annotated[
        list[str],
        Argument(metavar="COMPETITION...", help="Names, TOML files or leagues' results files."),
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="The site's folder. Other files in it are kept.")
    ],
    folder: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A competition's folder in the site. Give one for each."),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace a different competition in the same folder.")
    ] = False,
    serve: Annotated[
        bool, Option("--serve", help="Then show the site, to this machine alone.")
    ] = False,
    port: Annotated[int, Option(metavar="N", help="For --serve; 0 takes any free one.")] = 8765,
    credit: Annotated[
        str, Option(metavar="NAME", help="Shown on every page and chart.")
    ] = "Formbook",
    audit: Annotated[bool, Option(help="Run the ablation and the sensitivity scenarios.")] = True,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="Show the log of your own experiments.")
    ] = None,
    results: o.Results = None,
    as_of: o.AsOf = None,
    model: o.Model = "dynamic",
    sims: o.Sims = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    simulation: o.Simulation = None,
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
    columns: o.Columns = None,
    dates: o.Dates = None,
    new_team: o.NewTeams = None,
    json: o.Json = False,
) -> None:
    """Write forecasts as a static site, with their charts and data."""
    site = formbook.publish(
        competitions,
        out,
        results or (),
        folders=folder or (),
        replace=replace,
        credit=credit,
        audit=audit,
        decisions=decisions,
        as_of=as_of,
        model=model,
        sims=sims,
        seed=seed,
        threads=threads,
        policies=policies,
        feeds=feeds or (),
        order=o.orders(order),
        season=season,
        division=division,
        stage=stage,
        pool=pool,
        meetings=meetings,
        withdrawn=o.withdrawals(withdrawn),
        simulation=simulation,
        roster=roster,
        squad=squad,
        without=without or (),
        **o.reading(columns, dates, new_team),
    )
    emit(site, json, _show)
    if serve:
        site.serve(port)


def _show(site: Site) -> None:
    grid(["Folder", "Competition", "Pages", "Files"], site.competitions.rows(), left=(0, 1))
    say(f"Wrote {site.path / 'index.html'}.")
