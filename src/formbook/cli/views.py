"""How tables, ratings and the heads and feet of forecasts look in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from formbook.cli import what_if_views
from formbook.cli.kick_offs import legend, when
from formbook.cli.render import Row, grid, heading, label, say
from formbook.site.figures import counted, moved

if TYPE_CHECKING:
    from formbook.forecasts.ratings import Ratings
    from formbook.forecasts.result import Forecast
    from formbook.forecasts.tables import Table
    from formbook.goals.sports import MatchSport
    from formbook.pools.provenance import Provenance


_TABLE = {
    **{"position": "", "team": "Team", "played": "P", "won": "W", "drawn": "D", "lost": "L"},
    **{"overtime_won": "OTW", "overtime_lost": "OTL"},
    **{"goals_for": "F", "goals_against": "A", "goal_difference": "GD"},
    **{"adjustment": "Adj", "points": "Pts"},
    "decided_by": "Decided by",
}


def table(standings: Table) -> None:
    from formbook.goals.sports import match_sport

    sport = match_sport(standings.sport)
    say(standings.title, bold=True)
    say(f"Results to {standings.results_to}." if standings.results_to else "No results yet.")
    for (stage, group), rows in _tables(standings.rows.to_dicts()):
        name = f"Group {group}" if group and len(group) <= 2 else group
        heading(": ".join(filter(None, (stage, name)))) if stage or group else say()
        _standings(rows, sport)
    if (best := standings.best.to_dicts()) and standings.results_to:
        heading(f"Best of the rest: the first {sum(row['through'] for row in best)} go through")
        _standings(best, sport)
    for name, ties in groupby(standings.knockout.to_dicts(), key=lambda tie: tie["round"]):
        heading(name)
        grid(
            [sport.worded("Match"), "Date", "", "", "", ""],
            (
                [t["match"], when(t), t["home"], t["score"] or "v", t["away"], on_penalties(t)]
                for t in ties
            ),
            left=(1, 3, 4, 5),
        )
    legend(standings.knockout.to_dicts())
    if standings.champion:
        heading(f"Champions: {standings.champion}")
    if won := [
        (label(name), ", ".join(teams)) for name, teams in standings.prizes.items() if teams
    ]:
        say()
        grid(["Prize", "Teams"], won, left=(0, 1))
    footnotes(standings)


def _tables(rows: Sequence[Row]) -> Iterator[tuple[tuple[str | None, str | None], list[Row]]]:
    """Each group's table. A ranking, whose teams come from several groups, is one."""
    for stage, own in groupby(rows, lambda row: row.get("stage")):
        parts = [(group, list(part)) for group, part in groupby(own, lambda row: row["group"])]
        if len(parts) > len(dict(parts)):
            parts = [(None, [row for _, part in parts for row in part])]
        yield from (((stage, group), part) for group, part in parts)


def footnotes(result: Table | Forecast) -> None:
    changes = [
        f"{change['team']} {change['points']:+} ({change['date'] or 'date unknown'})"
        + (f": {change['note']}" if change["note"] else "")
        for change in result.adjustments.to_dicts()
    ]
    for line in ["", *changes, *result.caveats] if changes or result.caveats else ():
        say(line, dim=True)


def ratings(rated: Ratings) -> None:
    say(f"Ratings of {rated.provenance.pool or 'the results given'}", bold=True)
    say(basis(rated.provenance))
    say()
    settings = rated.provenance.configuration
    digits = 3 if settings.get("scores", {}).get("spread") else 2  # points differ by small shares
    digits *= settings.get("model") not in ("elo", "gam", "points")

    def shown(cell: object) -> object:
        if isinstance(cell, bool):
            return "yes" * cell
        return f"{cell:.{digits}f}" if isinstance(cell, float) else cell

    rows = ([*map(shown, row)] for row in rated.teams.iter_rows())
    grid([rated.provenance.worded(label(name)) for name in rated.teams.columns], rows, left=(1,))


def title(cup: Forecast) -> None:
    say(cup.title, bold=True)
    played = f" {counted(cup.completed, 'match', 'matches')} played." if cup.completed else ""
    played = cup.provenance.worded(played)
    say(f"{basis(cup.provenance)}{played} {cup.sims:,} simulations, seed {cup.provenance.seed}.")
    say()
    what_if_views.conditions(cup.given, cup.provenance.worded)


def basis(made: Provenance) -> str:
    cutoff = f", as of {made.cutoff}" if made.cutoff else ""
    results = f"Results to {made.results_to}" if made.results_to else "No results"
    model = made.configuration.get("model", "of your own")
    return f"{results}{cutoff}; model {model}{moved(made.configuration)}."


def _standings(rows: Sequence[Row], sport: MatchSport) -> None:
    worded = ({**r, "decided_by": sport.worded(r["decided_by"].replace("_", " "))} for r in rows)
    adjusted = any(row.get("adjustment") for row in rows)
    shown = {key: name for key, name in _TABLE.items() if key in rows[0]}
    if "goal_difference" in shown:
        shown["goal_difference"] = sport.difference
    if not (sport.is_football or any(row.get("drawn") for row in rows)):
        shown.pop("drawn", None)
    if not adjusted:
        shown.pop("adjustment", None)
    cells = (
        [row[key] or "" if key == "adjustment" else row[key] for key in shown] for row in worded
    )
    grid(list(shown.values()), cells, left=(1, len(shown) - 1))


def on_penalties(match: Row) -> str:
    return f"{match['shootout_winner']} on penalties" if match["shootout_winner"] else ""
