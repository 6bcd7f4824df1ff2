"""The commands about competitions themselves: list and new."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid, heading, say

if TYPE_CHECKING:
    from formbook.api.listing import Listing


def catalog(json: o.Json = False) -> None:
    """The shipped competitions, the pools and the models."""
    emit(formbook.list(), json, _show)


@o.takes("pool")
def new(
    teams: Annotated[
        list[str] | None,
        Argument(metavar="TEAM...", help="The teams in group order, or a file with one a line."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE.toml", help="The file to write.")] = None,
    title: Annotated[str | None, Option(help="The competition's name.")] = None,
    start: Annotated[str | None, Option(metavar="DATE", help="By default, today.")] = None,
    host: Annotated[list[str] | None, Option(metavar="TEAM", help="A team at home.")] = None,
    groups: Annotated[int | None, Option(metavar="N", help="0 for a straight knockout.")] = None,
    advance: Annotated[int, Option(metavar="N", help="Teams through from each group.")] = 2,
    best: Annotated[int, Option(metavar="N", help="Best next-placed teams through too.")] = 0,
    meetings: Annotated[int, Option(metavar="N", help="Group matches between each pair.")] = 1,
    legs: Annotated[int, Option(metavar="N", help="Legs in each tie before the final.")] = 1,
    third_place: Annotated[bool, Option("--third-place", help="Play for third place.")] = False,
    **options: Any,
) -> None:
    """Write a starter competition from a team list."""
    listed = [team for given in teams or () for team in given.split(",")]
    path = formbook.new(
        listed[0] if len(listed) == 1 else listed,
        out=out,
        title=title,
        start=start,
        hosts=host or (),
        groups=groups,
        advance=advance,
        best=best,
        meetings=meetings,
        legs=legs,
        third_place=third_place,
        **options,
    )
    rated = tomllib.loads(path.read_text(encoding="utf-8")).get("pool")
    source = f"the ratings of {rated}" if rated else "the results that you give with --results"
    say(f"Wrote {path}, which uses {source}. Edit it, then run: formbook forecast {path}")


def _show(listing: Listing) -> None:
    say("Competitions", bold=True)
    grid(["Name", "Title", "Pool", "From", "To"], listing.competitions.rows(), left=range(5))
    heading("Leagues, for any season whose results you have")
    say(", ".join(listing.leagues))
    heading("Pools")
    grid(["Name", "Teams or athletes", "Stored results", "Results to"], listing.pools.rows())
    heading("Models")
    say(f"Matches: {', '.join(listing.models)}. Races: {', '.join(listing.race_models)}.")
