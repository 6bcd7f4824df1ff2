"""The command that writes a site: publish."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import formbook
from formbook.cli import options as o
from formbook.cli.options import REQUIRED, argument, flag, option
from formbook.cli.render import emit, grid, say

if TYPE_CHECKING:
    from formbook.site.publish import Site


@o.takes(
    *o.RUN,
    *o.NEWS,
    *o.MARKET,
    *o.LEAGUE,
    *o.FIELD,
    *o.FILES,
    competitions=argument(
        "COMPETITION", "Names, TOML files, leagues' results files or pools of teams.", list[str]
    ),
    out=option("--out DIR", "The site's folder. Other files in it are kept.", Path, REQUIRED),
    url=option("--url ADDRESS", "The site's public address, for previews of links. Remembered."),
    folders=option(
        "--folder NAME", "A competition's folder in the site. Give one for each.", list[str]
    ),
    replace=flag("--replace", "Replace a different competition in the same folder."),
    credit=option("--credit NAME", "Shown on every page and chart. Remembered."),
    audit=flag("--audit/--no-audit", "Run the ablation and the sensitivity scenarios.", True),
    decisions=option("--decisions FILE", "Show the log of your own experiments.", Path),
    events=option("--events FILE", "Goals and red cards, to chart played matches.", list[Path]),
)
def publish(
    serve: Annotated[
        bool, Option("--serve", help="Then show the site, to this machine alone.")
    ] = False,
    port: Annotated[int, Option(metavar="N", help="For --serve; 0 takes any free one.")] = 8765,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Write forecasts as a static site, with their charts and data."""
    site = formbook.publish(**options)
    emit(site, json, _show)
    if serve:
        site.serve(port)


def _show(site: Site) -> None:
    grid(["Folder", "Competition", "Pages", "Files"], site.competitions.rows(), left=(0, 1))
    say(f"Wrote {site.path / 'index.html'}.")
    if not site.url:
        say("For a picture beside shared links, give the site's public address with --url.")
