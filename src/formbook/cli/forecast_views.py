"""How the forecast of a competition looks in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from formbook.cli import what_if_views
from formbook.cli.adjustment_views import applied, market
from formbook.cli.kick_offs import legend, when
from formbook.cli.render import Column, Row, columns, grid, heading, label, percent, say
from formbook.cli.views import footnotes, on_penalties, title

if TYPE_CHECKING:
    from formbook.forecasts.result import Forecast

_NEXT_MATCHES, _FINALS = 6, 3
_POINTS: list[Column] = [
    ("P", "played"),
    ("Pts", "points"),
    ("Expected", "expected_points:.1f"),
    ("80% range", lambda team: f"{team['points_low']} to {team['points_high']}"),
]


def forecast(made: Forecast) -> None:
    title(made)
    teams, chances = made.teams.to_dicts(), _columns(made)
    by_points, worded = _by_points(made), made.provenance.worded
    bounded = "p_champion" in chances and any(map(_interval, teams))
    shown: list[Column] = [(worded("Club") if made.season else "Team", "team")]
    shown += [("Group", "group")] * any(team.get("group") for team in teams)
    left = range(len(shown))
    shown += (_POINTS if made.remaining or made.season else _POINTS[:2]) * by_points
    shown += [(name, partial(_chance, made, column=key)) for key, name in chances.items()]
    columns(teams, *shown, *[("90% interval", _interval)] * bounded, left=left)
    if made.zones.height and made.remaining:
        heading("Points likely needed")
        needed = ([_aim(z), z["points_for_50"], z["points_for_90"]] for z in made.zones.to_dicts())
        grid(["", "Even chance", "90% chance"], needed)
    if made.finals.height > 1:
        heading("Likeliest finals")
        finals = ([a, "v", b, percent(p)] for a, b, p in made.finals.head(_FINALS).rows())
        grid(["", "", "", "Chance"], finals, left=(1, 2))
    if coming := _coming(made)[: len(teams) // 2 if by_points else _NEXT_MATCHES]:
        past = by_points and coming[-1]["date"] and coming[-1]["date"] < made.made_on
        first = "First matches with no result" if past else "Next matches"
        heading(worded(first) + ", and the most at stake in each" * by_points)
        _matches(made, coming, None)
    applied(made.fixture_adjustments)
    market(made.market)
    say()
    zones = " Zones are places in the table." * bool(made.zones.height)
    zones += f" Simulation: {made.simulation}." * by_points
    say(f"Chances are in per cent.{zones}", dim=True)
    if bounded:
        say("The interval is the model's uncertainty about the title chance.", dim=True)
    if noise := max(team.get("p_champion_se") or 0 for team in teams):
        say(f"Simulation noise: a standard error of at most {100 * noise:.2f} points.", dim=True)
    footnotes(made)


def team(made: Forecast, row: Row) -> None:
    """One team's places, matches, needs and opponents."""
    title(made)
    name, places = row["team"], [key for key in row if key.startswith("p_finish")]
    if _by_points(made):
        span = f"80% range {row['points_low']} to {row['points_high']}"
        say(f"{name}: {row['expected_points']:.1f} points expected, {span}", bold=True)
        chances = [(k, percent(p, not made.remaining)) for k, p in enumerate(row["p_position"], 1)]
        grid(["Place", "Chance"], chances, left=())
    elif row.get("group"):
        say(f"{name} in group {row['group']}", bold=True)
        grid(
            [key.split("_")[2] for key in places],
            [[_chance(made, row, k) for k in places]],
            left=(),
        )
    if own := [m for m in made.matches.to_dicts() if name in (m["home"], m["away"])]:
        heading(made.provenance.worded("Matches left" if made.season else "Matches"))
        _matches(made, own, name)
    applied(made.fixture_adjustments, name)
    market(made.market, name)
    if not made.zones.height:
        what_if_views.stakes(made.stakes, name, any(m["p_draw"] != 0 for m in own))
    what_if_views.needs(made.needs, name)
    if made.rounds or not made.season:
        _rounds(made, row)
    footnotes(made)


def _coming(made: Forecast) -> list[Row]:
    """The open matches by date, less those whose place in the order is only a guess."""
    matches = what_if_views.still_open(made.matches, made.given).to_dicts()
    listed = (m for m in matches if not (m["date_estimated"] and m["fixture_inferred"]))
    return sorted((m for m in listed if not m.get("locked_score")), key=lambda m: str(m["date"]))


def _by_points(made: Forecast) -> bool:
    """Whether all the teams are in a table of zones, or in one that is played over a season."""
    everyone = "points" in made.teams and not made.teams["points"].has_nulls()
    return everyone and (made.zones.height > 0 or made.simulation == "drift")


def _columns(made: Forecast) -> dict[str, str]:
    """The chances of the main table, with their headings."""
    first, zones = made.teams.row(0, named=True), {z["zone"]: z for z in made.zones.to_dicts()}
    shown = {
        f"p_{prize}": _zone(zones[prize]) if prize in zones else _words(prize)
        for prize in made.prizes
        if prize != "champion"
    }
    if made.season:
        return shown | (
            {f"p_{made.play_off}_by_play_off": "Wins play-off"} if made.play_off else {}
        )
    rounds = {
        f"p_reach_{key}": key.upper() if len(key) <= 4 else name
        for key, name in made.rounds.items()
    }
    if "p_finish_1st_group" in first:
        second = {} if rounds or shown else {"p_finish_2nd_group": "2nd"}
        shown = {"p_finish_1st_group": "1st"} | second | rounds | shown
    else:
        shown |= dict(list(rounds.items())["p_position" not in first :])
    is_a_zone = not made.rounds and any(zone["last"] == 1 for zone in zones.values())
    return shown | ({} if first["p_champion"] is None or is_a_zone else {"p_champion": "Title"})


def _rounds(made: Forecast, row: Row) -> None:
    heading("Rounds")
    opponents = made.opponents.filter(team=row["team"])
    named = {f"reach_{key}": name for key, name in made.rounds.items()}
    named |= {prize: _words(prize) for prize in made.prizes if prize not in made.zones["zone"]}
    named |= {} if made.season or row["p_champion"] is None else {"champion": "Title"}
    rows = [
        [
            name,
            _chance(made, row, f"p_{event}"),
            _interval(row, f"p_{event}"),
            ", ".join(
                f"{met['opponent']} {percent(met['p_if_reached'])}"
                for met in opponents.filter(round=event.removeprefix("reach_")).to_dicts()
            ),
        ]
        for event, name in named.items()
    ]
    grid(["", "Chance", "90% interval", "Likeliest opponents, if reached"], rows, left=(0, 3))


def _matches(made: Forecast, matches: Sequence[Row], team: str | None) -> None:
    def remark(match: Row) -> str:
        if made.zones.height and not match.get("locked_score"):
            return _at_stake(made, match, team)
        usual = made.zones.height and match["host"] == match["home"]
        host = f"{match['host']} at home" if match["host"] and not usual else ""
        return on_penalties(match) or host

    shown = {"Win": "p_home_win", "Draw": "p_draw", "Loss": "p_away_win"}
    if all(match["p_draw"] == 0 for match in matches):
        del shown["Draw"]
    grid(
        ["Date", "", "", "", *shown, ""],
        (
            [
                when(m),
                *(m["home"], m.get("locked_score") or "v", m["away"]),
                *(percent(m[chance]) for chance in shown.values()),
                remark(m),
            ]
            for m in matches
        ),
        left=(0, 2, 3, 4 + len(shown)),
    )
    legend(matches)


def _at_stake(made: Forecast, match: Row, team: str | None) -> str:
    stakes = made.stakes.filter(m=match["m"], home=match["home"]).drop_nulls(
        ["p_if_win", "p_if_loss"]
    )
    if not (rows := [row for row in stakes.to_dicts() if team in (None, row["team"])]):
        return ""
    most = max(rows, key=lambda row: abs(row["p_if_win"] - row["p_if_loss"]))
    is_tie = most["p_if_draw"] is None and match["round"] in made.rounds
    won, lost = ("if through", "if not") if is_tie else ("with a win", "with a loss")
    return (
        f"{most['team']}, {most['event'].replace('_', ' ')}: "
        f"{percent(most['p_if_win'])} {won}, {percent(most['p_if_loss'])} {lost}"
    )


def _chance(made: Forecast, team: Row, column: str) -> str:
    return percent(team[column], column in made.settled[team["team"]])


def _interval(team: Row, event: str = "p_champion") -> str:
    low, high = team.get(f"{event}_low"), team.get(f"{event}_high")
    return (
        ""
        if low == high or high is None or high < 0.001
        else f"{percent(low)} to {percent(high):>4}"
    )


def _words(event: str) -> str:
    return label(event).replace("Champions league", "UCL")


def _aim(zone: Row) -> str:
    return f"Avoid {_zone(zone).lower()}" if zone["goal"] == "avoid" else _zone(zone)


def _zone(zone: Row) -> str:
    places = zone["first"] if zone["first"] == zone["last"] else f"{zone['first']}-{zone['last']}"
    name = _words(zone["zone"])
    return name if name == f"Top {zone['last']}" and zone["first"] == 1 else f"{name} ({places})"
