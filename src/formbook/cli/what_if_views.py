"""How conditions, stakes and explanations look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli.kick_offs import legend, when
from formbook.cli.render import Column, columns, grid, heading, percent, say
from formbook.site.figures import verdict

if TYPE_CHECKING:
    from collections.abc import Callable

    import polars as pl

    from formbook.forecasts.match_result import MatchForecast

_EVENTS = {
    "finish_1st_group": "winning the group",
    "advance_groups": "going through",
    "champion": "the title",
}


def conditions(given: pl.DataFrame | None, worded: Callable[[str], str] = str) -> None:
    if given is None:
        return
    say("What if: the chance of each condition supposes those above it.", bold=True)
    rows = given.to_dicts()
    match: list[Column] = [(worded("Match"), lambda r: r["home"] and f"{r['home']} v {r['away']}")]
    shown = [("If", "condition"), *[*match, ("Date", when)] * ("home" in given)]
    columns(rows, *shown, ("Chance", "p:%"), left=range(len(shown)))
    legend(rows)
    say()


def still_open(matches: pl.DataFrame, given: pl.DataFrame | None) -> pl.DataFrame:
    """The matches that no condition is about."""
    if given is None:
        return matches
    dated = matches.cast({"date": given["date"].dtype})
    keys = ["date", "home", "away"]
    return dated.join(given, keys, how="anti", nulls_equal=True, maintain_order="left")


def stakes(rows: pl.DataFrame, team: str, draws: bool) -> None:
    if own := rows.filter(team=team).sort("date", maintain_order=True).to_dicts():
        heading("At stake")
        columns(
            own,
            ("Date", when),
            ("Against", lambda row: row["away"] if row["home"] == team else row["home"]),
            ("Chance of", lambda row: _EVENTS.get(row["event"]) or row["event"].replace("_", " ")),
            ("With a win", "p_if_win:%"),
            *[("A draw", "p_if_draw:%")] * draws,
            ("A loss", lambda r: percent(r["p_if_loss"], settled=draws and r["p_if_draw"] is None)),
            left=range(3),
        )
        legend(own)


def waterfall(game: MatchForecast) -> None:
    if (steps := game.explanation) is None:
        return
    sides = {"home": game.home, "draw": "Draw", "away": game.away}
    if not game.scores.has_draws:
        del sides["draw"]
    worded = game.provenance.worded

    def totals(name: str, row: dict[str, float]) -> list[str]:
        return [name, *(f"{100 * row[f'p_{side}']:.1f}" for side in sides), goals(row)]

    def goals(row: dict[str, float]) -> str:
        return f"{row['lam_home']:.2f} - {row['lam_away']:.2f}"

    even, *causes = steps.to_dicts()
    changes = (
        [f"  {row['step']}", *(f"{100 * row[f'{s}_change']:+z.1f}" for s in sides), goals(row)]
        for row in causes
    )
    heading(worded("From an even match to the forecast, %"))
    grid(
        ["", *sides.values(), worded("Goals")],
        [totals(worded("Even match"), even), *changes, totals("Forecast", causes[-1])],
    )


def needs(rows: pl.DataFrame, team: str) -> None:
    if own := rows.filter(team=team).to_dicts():
        heading("What they need in the last round")
        columns(
            own,
            ("Own match", "own"),
            ("Elsewhere", "other"),
            ("Place", lambda r: " to ".join(map(str, sorted({r["best_place"], r["worst_place"]})))),
            ("", verdict),
            ("Chance to go through", lambda r: percent(r["p_advance"]) if r["depends_on"] else ""),
            left=range(4),
        )
