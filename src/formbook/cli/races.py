"""The commands for one race: race and lineup."""

from pathlib import Path
from typing import Any, Literal

import formbook
from formbook.cli import options as o
from formbook.cli import race_views
from formbook.cli.options import argument, option
from formbook.cli.render import emit
from formbook.errors import FormbookError

_SHARED = ("pool", "results", "as_of", "model", "sims", "seed", "columns", "dates", "encoding")
_DAY = option("--date DATE", "The race's day.")


def _pairs(given: list[str]) -> list[list[str]]:
    if odd := [pair for pair in given if pair.count(",") != 1]:
        raise FormbookError(f'--versus "{odd[0]}": name two starters, with a comma between them.')
    return o.orders(given)


@o.takes(
    "discipline",
    *_SHARED,
    start_list=option(
        "--start-list FILE",
        "A table with an athlete column, or a saved FIS page.",
        Path,
        o.REQUIRED,
    ),
    date=_DAY,
    venue=option("--venue NAME", "Where it is held."),
    versus=option("--versus A,B", "Two starters, head to head.", list[str], convert=_pairs),
)
def race(out: o.Out = None, json: o.Json = False, **options: Any) -> None:
    """Forecast one race, with head-to-heads."""
    emit(formbook.race(**options), json, race_views.race, out)


@o.takes(
    "roster",
    "without",
    *_SHARED,
    nation=argument("NATION", "Its name or three-letter code."),
    event=option("--event NAME", "A team event, such as Relay.", default=o.REQUIRED),
    sex=option("--sex M|W", "Whose event it is, unless it is mixed.", Literal["M", "W"]),
    squad=option("--squad FILE", "The athletes to pick from.", Path),
    date=_DAY,
)
def lineup(out: o.Out = None, json: o.Json = False, **options: Any) -> None:
    """Pick a nation's best line-ups for a team event. One is for the podium, one for the win."""
    emit(formbook.lineup(**options), json, race_views.lineup, out)
