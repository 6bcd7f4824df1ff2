"""The commands about competitions themselves: list and new."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

import formbook
from formbook.cli import options as o
from formbook.cli.options import flag, option
from formbook.cli.render import emit, grid, heading, say

if TYPE_CHECKING:
    from formbook.pools.listing import Catalog


def catalog(json: o.Json = False) -> None:
    """List the shipped competitions, the pools and the models."""
    emit(formbook.list(), json, _show)


@o.takes(
    "pool",
    "encoding",
    out=option("--out FILE.toml", "The file to write.", Path),
    title=option("--title", "The competition's name."),
    start=option("--start DATE", "The first day. By default, today."),
    hosts=option("--host TEAM", "A team that plays at home.", list[str]),
    groups=option(
        "--groups N",
        "The number of groups. By default, they have about four teams. 0 makes a knockout, "
        "seeded in the order given.",
        int,
    ),
    advance=option("--advance N", "The teams that go through from each group.", int, 2),
    best=option("--best N", "The best next-placed teams that also go through.", int, 0),
    meetings=option("--meetings N", "Group matches between each pair.", int, 1),
    legs=option("--legs N", "Legs in each tie before the final.", int, 1),
    third_place=flag("--third-place", "Play for third place."),
)
def new(
    teams: Annotated[
        list[str] | None,
        Argument(metavar="TEAM", help="The teams in group order, or a file with one a line."),
    ] = None,
    **options: Any,
) -> None:
    """Write a tournament file from a list of teams."""
    listed = [team for given in teams or () for team in given.split(",")]
    path = formbook.new(listed[0] if len(listed) == 1 else listed, **options)
    rated = tomllib.loads(path.read_text(encoding="utf-8")).get("pool")
    source = f"the ratings of {rated}" if rated else "the results that you give with --results"
    say(f"Wrote {path}, which uses {source}. Edit it, then run: formbook forecast {path}")


def _show(listing: Catalog) -> None:
    say("Competitions", bold=True)
    grid(["Name", "Title", "Pool", "From", "To"], listing.competitions.rows(), left=range(5))
    heading("Leagues, for any season whose results you have")
    say(", ".join(listing.leagues))
    heading("Pools")
    grid(
        ["Name", "Teams or athletes", "Stored results", "Results to", "Sport", "Kind", "Category"],
        listing.pools.rows(),
        left=(0, 4, 5, 6),
    )
    heading("Models")
    say(f"Matches: {', '.join(listing.models)}. Races: {', '.join(listing.race_models)}.")
