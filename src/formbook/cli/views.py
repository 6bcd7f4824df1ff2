"""How forecasts, tables and ratings look in a terminal."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

from formbook.cli import what_if_views
from formbook.cli.adjustment_views import applied, styles
from formbook.cli.render import grid, heading, percent, say

if TYPE_CHECKING:
    from formbook.api.match_forecast import MatchForecast
    from formbook.api.rating import Ratings
    from formbook.api.season_forecast import SeasonForecast
    from formbook.api.tabling import Table
    from formbook.api.tournament_forecast import TournamentForecast
    from formbook.pools.provenance import Provenance

Row = dict[str, Any]

_NEXT_MATCHES = 6
_TABLE = {
    **{"position": "", "team": "Team", "played": "P", "won": "W", "drawn": "D", "lost": "L"},
    **{"goals_for": "F", "goals_against": "A", "goal_difference": "GD"},
    **{"adjustment": "Adj", "points": "Pts"},
    "decided_by": "Decided by",
}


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


def match(game: MatchForecast) -> None:
    say(f"{game.home} v {game.away}", bold=True)
    say(f"Venue: {game.venue}")
    say(basis(game.provenance))
    facts, goals = game.to_dict(), game.expected_goals
    say()
    grid(
        ["", game.home, "Draw", game.away],
        [
            ["After 90 minutes, %", *map(percent, (game.p_home, game.p_draw, game.p_away))],
            ["Fair odds", *map(_odds, facts["fair_odds"].values())],
            ["Expected goals", f"{goals[0]:.2f}", "", f"{goals[1]:.2f}"],
            ["To go through, %", percent(game.through), "", percent(1 - game.through)],
        ],
    )
    what_if_views.waterfall(game.explanation, game.home, game.away)
    styles(game.styles, game.home, game.away)
    applied(game.fixture_adjustments)
    scores = facts["likeliest_scores"]
    heading("Likeliest scores, %")
    grid([score["score"] for score in scores], [[percent(s["p"]) for s in scores]], left=())
    heading("Total goals, %")
    totals = game.totals()
    grid(
        ["", *(str(total["line"]) for total in totals)],
        ([side.title(), *(percent(total[side]) for total in totals)] for side in ("over", "under")),
    )
    say(f"Both to score: {percent(game.both_to_score)}")
    heading(f"Asian handicap on {game.home}, fair odds")
    lines = game.handicaps()
    grid(
        ["", *(f"{line['line']:+g}" if line["line"] else "0" for line in lines)],
        (
            [team, *(_odds(line[f"{side}_odds"]) for line in lines)]
            for side, team in (("home", game.home), ("away", game.away))
        ),
    )


def table(standings: Table) -> None:
    say(standings.title, bold=True)
    say(f"Results to {standings.results_to}." if standings.results_to else "No results yet.")
    for group, rows in groupby(standings.rows.to_dicts(), key=lambda row: row["group"]):
        heading(f"Group {group}") if group else say()
        _standings(list(rows))
    if (best := standings.best.to_dicts()) and standings.results_to:
        heading(f"Best of the rest: the first {sum(row['through'] for row in best)} go through")
        _standings(best)
    for name, ties in groupby(standings.knockout.to_dicts(), key=lambda tie: tie["round"]):
        heading(name)
        grid(
            ["Match", "Date", "", "", "", ""],
            (
                [t["match"], t["date"], t["home"], t["score"] or "v", t["away"], _on_penalties(t)]
                for t in ties
            ),
            left=(1, 3, 4, 5),
        )
    if standings.champion:
        heading(f"Champions: {standings.champion}")
    footnotes(standings)


def footnotes(result: Table | SeasonForecast) -> None:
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
    digits = 0 if rated.provenance.configuration.get("model") in ("elo", "gam", "points") else 2
    grid(
        [column.replace("_", " ").capitalize() for column in rated.teams.columns],
        (
            [f"{cell:.{digits}f}" if isinstance(cell, float) else cell for cell in row]
            for row in rated.teams.iter_rows()
        ),
        left=(1,),
    )


def title(cup: TournamentForecast | SeasonForecast) -> None:
    say(cup.title, bold=True)
    played = f" {cup.completed} of its matches played." if cup.completed else ""
    say(f"{basis(cup.provenance)}{played} {cup.sims:,} simulations, seed {cup.provenance.seed}.")
    say()
    what_if_views.conditions(cup.given)


def basis(made: Provenance) -> str:
    cutoff = f", as of {made.cutoff}" if made.cutoff else ""
    results = f"Results to {made.results_to}" if made.results_to else "No results"
    return f"{results}{cutoff}; model {made.configuration.get('model', 'of your own')}."


def _matches(matches: list[Row]) -> None:
    chances = ("p_home_win", "p_draw", "p_away_win")
    grid(
        ["Date", "", "", "", "Win", "Draw", "Loss", ""],
        (
            [
                *(m["date"], m["home"], m["locked_score"] or "v", m["away"]),
                *(percent(m[chance]) for chance in chances),
                _on_penalties(m) or (f"{m['host']} at home" if m["host"] else ""),
            ]
            for m in matches
        ),
        left=(0, 2, 3, 7),
    )


def _standings(rows: list[Row]) -> None:
    worded = ({**row, "decided_by": row["decided_by"].replace("_", " ")} for row in rows)
    adjusted = any(row.get("adjustment") for row in rows)
    shown = {key: name for key, name in _TABLE.items() if key != "adjustment" or adjusted}
    cells = (
        [row[key] or "" if key == "adjustment" else row[key] for key in shown] for row in worded
    )
    grid(list(shown.values()), cells, left=(1, len(shown) - 1))


def _interval(team: Row, event: str = "p_champion") -> str:
    low, high = team.get(f"{event}_low"), team.get(f"{event}_high")
    return (
        ""
        if low == high or high is None or high < 0.001
        else f"{percent(low)} to {percent(high):>4}"
    )


def _on_penalties(match: Row) -> str:
    return f"{match['shootout_winner']} on penalties" if match["shootout_winner"] else ""


def _odds(odds: float | None) -> str:
    return f"{odds:.2f}" if odds and odds < 1000 else ">1000"


def _short(key: str, name: str) -> str:
    return key.upper() if len(key) <= 4 else name
