"""How a season's forecast looks in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli.adjustment_views import applied
from formbook.cli.render import grid, heading, percent, say
from formbook.cli.views import Row, footnotes, title
from formbook.cli.what_if_views import still_open

if TYPE_CHECKING:
    from formbook.api.seasons.forecast import SeasonForecast


def forecast(season: SeasonForecast) -> None:
    title(season)
    zones, over = season.zones.to_dicts(), season.remaining == 0
    columns = {f"p_{zone['zone']}": _name(zone) for zone in zones}
    if season.play_off:
        columns[f"p_{season.play_off}_by_play_off"] = "Wins play-off"
    grid(
        ["Club", "P", "Pts", "Expected", "80% range", *columns.values()],
        (
            [
                *(team["team"], team["played"], team["points"], f"{team['expected_points']:.1f}"),
                f"{team['points_low']} to {team['points_high']}",
                *(percent(team[column], over) for column in columns),
            ]
            for team in season.teams.to_dicts()
        ),
    )
    if not over:
        heading("Points likely needed")
        grid(
            ["", "Even chance", "90% chance"],
            ([f"To {z['goal']} {_name(z)}", z["points_for_50"], z["points_for_90"]] for z in zones),
        )
    coming = still_open(season.matches, season.given)
    scheduled = coming.filter(date_estimated=False).head(season.teams.height // 2)
    if scheduled.height:
        heading("Next matches, and the most at stake in each")
        _matches(season, scheduled.to_dicts(), None)
    applied(season.fixture_adjustments)
    say()
    say(
        f"Chances are in per cent. Zones are places in the table. Simulation: {season.simulation}.",
        dim=True,
    )
    footnotes(season)


def road(season: SeasonForecast, team: Row) -> None:
    """One club's season."""
    title(season)
    name = team["team"]
    say(
        f"{name}: {team['expected_points']:.1f} points, "
        f"and {team['points_low']} to {team['points_high']} in 80% of seasons",
        bold=True,
    )
    places = [(k, percent(p, season.remaining == 0)) for k, p in enumerate(team["p_position"], 1)]
    grid(["Place", "Chance"], places, left=())
    if own := [m for m in season.matches.to_dicts() if name in (m["home"], m["away"])]:
        heading("Matches left; ~ marks an estimated date")
        _matches(season, own, name)
    applied(season.fixture_adjustments, name)
    footnotes(season)


def _matches(season: SeasonForecast, matches: list[Row], team: str | None) -> None:
    def at_stake(match: Row) -> str:
        stakes = season.stakes.filter(date=match["date"], home=match["home"], away=match["away"])
        rows = [row for row in stakes.drop_nulls().to_dicts() if team in (None, row["team"])]
        if not rows:
            return ""
        most = max(rows, key=lambda row: abs(row["p_if_win"] - row["p_if_loss"]))
        return (
            f"{most['team']}, {most['zone'].replace('_', ' ')}: "
            f"{percent(most['p_if_win'])} with a win, {percent(most['p_if_loss'])} with a loss"
        )

    grid(
        ["Date", "", "", "", "Win", "Draw", "Loss", ""],
        (
            [
                *(f"{m['date']}{'~' * m['date_estimated']}", m["home"], "v", m["away"]),
                *(percent(m[key]) for key in ("p_home_win", "p_draw", "p_away_win")),
                at_stake(m),
            ]
            for m in matches
        ),
        left=(0, 2, 3, 7),
    )


def _name(zone: Row) -> str:
    places = zone["first"] if zone["first"] == zone["last"] else f"{zone['first']}-{zone['last']}"
    words = zone["zone"].replace("_", " ").capitalize().replace("Champions league", "UCL")
    return f"{words} ({places})"
