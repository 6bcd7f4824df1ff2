"""How one match's forecast looks in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli import what_if_views
from formbook.cli.adjustment_views import applied, styles
from formbook.cli.render import grid, heading, percent, say
from formbook.cli.views import basis

if TYPE_CHECKING:
    from formbook.forecasts.match_result import MatchForecast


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


def _odds(odds: float | None) -> str:
    return f"{odds:.2f}" if odds and odds < 1000 else ">1000"
