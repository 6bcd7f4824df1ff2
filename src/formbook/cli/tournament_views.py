"""How a tournament's forecast looks in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli import what_if_views
from formbook.cli.adjustment_views import applied
from formbook.cli.render import grid, heading, percent, say
from formbook.cli.views import Row, on_penalties, title

if TYPE_CHECKING:
    from formbook.api.tournaments.forecast import TournamentForecast

_NEXT_MATCHES = 6


def forecast(cup: TournamentForecast) -> None:
    title(cup)
    teams = cup.teams.to_dicts()
    rounds = {f"p_reach_{key}": _short(key, name) for key, name in cup.rounds.items()}
    if "p_finish_1st_group" in teams[0]:
        columns = {"p_finish_1st_group": "1st", **({} if rounds else {"p_finish_2nd_group": "2nd"})}
        columns |= rounds
    else:
        columns = dict(list(rounds.items())[1:])
    titled = teams[0]["p_champion"] is not None
    columns |= {"p_champion": "Title"} if titled else {}

    def cell(team: Row, column: str) -> str:
        return percent(team[column], column in cup.settled[team["team"]])

    grouped, bounded = any(t["group"] for t in teams), any(map(_interval, teams))
    grid(
        ["Team", "Group" * grouped, *columns.values(), "90% interval" * bounded],
        ([t["team"], t["group"], *(cell(t, c) for c in columns), _interval(t)] for t in teams),
        left=(0, 1),
    )
    coming = what_if_views.still_open(cup.matches, cup.given).to_dicts()
    if coming := [m for m in coming if not m["locked_score"]][:_NEXT_MATCHES]:
        heading("Next matches")
        _matches(coming)
    applied(cup.fixture_adjustments)
    say()
    say("Chances are in per cent.", dim=True)
    if bounded:
        say("The interval is the model's uncertainty about the title chance.", dim=True)
    if titled and (noise := max(team["p_champion_se"] for team in teams)):
        say(f"Simulation noise: a standard error of at most {100 * noise:.2f} points.", dim=True)
    for caveat in cup.caveats:
        say(caveat, dim=True)


def road(cup: TournamentForecast, team: Row) -> None:
    """One team's way through a tournament."""
    title(cup)
    name = team["team"]
    places = [key for key in team if key.startswith("p_finish")]
    if team["group"]:
        say(f"{name} in group {team['group']}", bold=True)
        grid([key.split("_")[2] for key in places], [[percent(team[k]) for k in places]], left=())
    if own := [m for m in cup.matches.to_dicts() if name in (m["home"], m["away"])]:
        heading("Matches")
        _matches(own)
    applied(cup.fixture_adjustments, name)
    what_if_views.stakes(cup.stakes, name)
    what_if_views.needs(cup.needs, name)
    heading("Rounds")
    opponents = cup.opponents.filter(team=name)
    rows = [
        [
            round_name,
            percent(team[f"p_reach_{key}"], team["eliminated"]),
            _interval(team, f"p_reach_{key}"),
            ", ".join(
                f"{met['opponent']} {percent(met['p_if_reached'])}"
                for met in opponents.filter(round=key).to_dicts()
            ),
        ]
        for key, round_name in cup.rounds.items()
    ]
    rows.append(["Title", percent(team["p_champion"], team["eliminated"]), _interval(team), ""])
    grid(["", "Chance", "90% interval", "Likeliest opponents, if reached"], rows, left=(0, 3))


def _matches(matches: list[Row]) -> None:
    chances = ("p_home_win", "p_draw", "p_away_win")
    grid(
        ["Date", "", "", "", "Win", "Draw", "Loss", ""],
        (
            [
                *(m["date"], m["home"], m["locked_score"] or "v", m["away"]),
                *(percent(m[chance]) for chance in chances),
                on_penalties(m) or (f"{m['host']} at home" if m["host"] else ""),
            ]
            for m in matches
        ),
        left=(0, 2, 3, 7),
    )


def _interval(team: Row, event: str = "p_champion") -> str:
    low, high = team.get(f"{event}_low"), team.get(f"{event}_high")
    return (
        ""
        if low == high or high is None or high < 0.001
        else f"{percent(low)} to {percent(high):>4}"
    )


def _short(key: str, name: str) -> str:
    return key.upper() if len(key) <= 4 else name
