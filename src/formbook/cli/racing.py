"""The `race` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import formbook
from formbook.cli import options as o
from formbook.cli import race_views
from formbook.cli.render import emit, save
from formbook.errors import FormbookError


@o.takes(
    "discipline",
    "pool",
    "results",
    "as_of",
    "model",
    "sims",
    "seed",
    "columns",
    "dates",
    "encoding",
)
def race(
    start_list: Annotated[
        Path, Option(metavar="FILE", help="A table with an athlete column, or a saved FIS page.")
    ],
    date: o.RaceDay = None,
    venue: Annotated[str | None, Option(metavar="NAME", help="Where it is held.")] = None,
    versus: Annotated[
        list[str] | None, Option(metavar="A,B", help="Two starters, head to head.")
    ] = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Every starter's chances in one race, with head-to-heads."""
    if odd := [pair for pair in versus or () if pair.count(",") != 1]:
        raise FormbookError(f'--versus "{odd[0]}": name two starters, with a comma between them.')
    forecast = formbook.race(
        start_list,
        date=date,
        venue=venue,
        versus=o.orders(versus or []),
        **options,
    )
    save(forecast, out)
    emit(forecast, json, race_views.race)
