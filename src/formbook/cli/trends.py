"""The commands that follow chances through time: movers and trend."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import formbook
from formbook.cli import options as o
from formbook.cli.options import option
from formbook.cli.render import emit, grid, heading, label, percent, say
from formbook.cli.views import basis

if TYPE_CHECKING:
    import polars as pl

    from formbook.forecasts.changes import Changes

_SHARED = ("results", "model", "sims", "seed", *o.LEAGUE, *o.FILES, *o.NEWS)
_END = option("--to DATE", "The day of the last forecast, as for --as-of. By default, now.")
_EVENT = option("--event NAME", "One chance, such as champion, reach_sf or relegation.")
_SHOWN = 8


@o.takes(
    *_SHARED,
    start=option(
        "--from DATE",
        "The day of the first forecast, as for --as-of. By default, the latest match day.",
    ),
    end=_END,
    event=_EVENT,
)
def movers(
    competition: o.Competition, out: o.Out = None, json: o.Json = False, **options: Any
) -> None:
    """Show whose chances rose and fell between two days."""
    emit(formbook.movers(competition, **options), json, _movers, out)


@o.takes(
    *_SHARED,
    start=option(
        "--from DATE", "The day of the first forecast. By default, the competition's first."
    ),
    end=_END,
    every=option(
        "--every DAYS",
        "The days between forecasts. By default, 1 for a tournament and 7 for a league.",
        int,
    ),
    event=_EVENT,
)
def trend(
    competition: o.Competition,
    team: Annotated[str | None, Option(metavar="NAME", help="Show this team's chances.")] = None,
    out: o.Out = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Show each team's chances over time."""
    course = formbook.trend(competition, **options)
    chosen = course.team(team) if team else None
    emit(course, json, lambda course: _trend(course, chosen), out)


def _movers(moved: Changes) -> None:
    _title(moved)
    for event in moved.events:
        rows = moved.rows.filter(event=event).head(_SHOWN).sort("change", descending=True)
        if changed := [
            [
                team,
                _chance(moved, 0, team, event, before),
                _chance(moved, 1, team, event, after),
                f"{100 * by:+z.1f}",
                because,
            ]
            for team, _, before, after, by, because in rows.rows()
            if by
        ]:
            heading(f"{label(event)}, %")
            grid(["Team", "From", "To", "Change", "After"], changed, left=(0, 4))
        else:
            heading(f"{label(event)}: no change")


def _trend(course: Changes, chosen: pl.DataFrame | None) -> None:
    """One team's events, or the teams that were ever likeliest in the first event."""
    _title(course)
    if chosen is None:
        rows = course.rows.filter(event=course.events[0])
        leaders = rows.sort("p", "team", descending=True)["team"].unique(maintain_order=True)
        heading(f"{label(course.events[0])}, %")
        table = rows.pivot("team", index="date", values="p").select("date", *leaders[:_SHOWN])
        titles = table.columns[1:]
        subjects = [(team, course.events[0]) for team in titles]
    else:
        heading(f"{chosen['team'][0]}, %")
        table = chosen.pivot("event", index="date", values="p")
        titles = [label(event) for event in table.columns[1:]]
        subjects = [(chosen["team"][0], event) for event in table.columns[1:]]
    lines = (
        [day, *(_chance(course, k, *of, p) for of, p in zip(subjects, chances, strict=True))]
        for k, (day, *chances) in enumerate(table.rows())
    )
    grid(["As of", *titles], lines)


def _chance(changes: Changes, forecast: int, team: str, event: str, p: float | None) -> str:
    return percent(p, f"p_{event}" in changes.settled[forecast].get(team, ()))


def _title(changes: Changes) -> None:
    say(changes.title, bold=True)
    say(f"From: {basis(changes.provenance[0])}")
    say(f"To:   {basis(changes.provenance[-1])}")
    say(f"{changes.sims:,} simulations each, seed {changes.provenance[0].seed}.")
