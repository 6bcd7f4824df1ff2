"""The command that writes a site: publish."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import formbook
from formbook.cli import options as o
from formbook.cli.render import emit, grid, say

if TYPE_CHECKING:
    from formbook.site.publishing import Site


@o.takes(
    "results",
    "as_of",
    "model",
    "sims",
    "seed",
    "threads",
    "simulation",
    *o.NEWS,
    "order",
    *o.LEAGUE,
    *o.FIELD,
    *o.FILES,
    "seeds",
)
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
    json: o.Json = False,
    **options: Any,
) -> None:
    """Write forecasts as a static site, with their charts and data."""
    site = formbook.publish(
        competitions,
        out,
        folders=folder or (),
        replace=replace,
        credit=credit,
        audit=audit,
        decisions=decisions,
        **options,
    )
    emit(site, json, _show)
    if serve:
        site.serve(port)


def _show(site: Site) -> None:
    grid(["Folder", "Competition", "Pages", "Files"], site.competitions.rows(), left=(0, 1))
    say(f"Wrote {site.path / 'index.html'}.")
