"""The `lineup` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import formbook
from formbook.cli import options as o
from formbook.cli.race_views import chance_columns, show_legs
from formbook.cli.render import emit, heading, percent, save, say
from formbook.cli.views import basis

if TYPE_CHECKING:
    from formbook.forecasts.lineup import Selection


@o.takes(
    "pool", "results", "roster", "without", "as_of", "model", "sims", "seed", "dates", "encoding"
)
def lineup(
    nation: Annotated[str, Argument(help="Its name or three-letter code.")],
    event: Annotated[str, Option(metavar="NAME", help="A team event, such as Relay.")],
    sex: Annotated[Literal["M", "W"] | None, Option(help="Unless the event is mixed.")] = None,
    squad: Annotated[Path | None, Option(metavar="FILE", help="The athletes to pick from.")] = None,
    date: o.RaceDay = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """A nation's best line-ups for a team event. One is for the podium, one for the win."""
    selection = formbook.lineup(nation, event, sex=sex, squad=squad, date=date, **options)
    save(selection, out)
    emit(selection, json, _show)


def _show(selection: Selection) -> None:
    say(f"{selection.title}, {selection.date}", bold=True)
    say(f"{basis(selection.provenance)} Against {selection.rivals.height} other teams.")
    for team in selection.line_ups.to_dicts():
        heading(f"Best for the {team['goal']}")
        columns = chance_columns(selection.line_ups).items()
        say(", ".join(f"{title} {percent(team[name])}" for name, title in columns))
        show_legs(selection.legs.filter(goal=team["goal"]))
    say()
    say("Chances are in per cent. A leg's are the team's, knowing only who races it.", dim=True)
