"""How conditions, stakes and explanations look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli.render import grid, heading, percent, say

if TYPE_CHECKING:
    import polars as pl

_EVENTS = {
    "finish_1st_group": "winning the group",
    "advance_groups": "going through",
    "champion": "the title",
}


def conditions(given: pl.DataFrame | None) -> None:
    if given is None:
        return
    say("A what-if. Each chance here is given the conditions above it.", bold=True)
    grid(
        ["If", "Match", "Date", "Chance"],
        ([text, f"{home} v {away}", day, percent(p)] for text, day, home, away, p in given.rows()),
        left=(0, 1, 2),
    )
    say()


def stakes(rows: pl.DataFrame, team: str) -> None:
    if own := rows.filter(team=team).sort("date", maintain_order=True).to_dicts():
        heading("At stake")
        grid(
            ["Date", "Against", "Chance of", "With a win", "A draw", "A loss"],
            (
                [
                    *(row["date"], row["away"] if row["home"] == team else row["home"]),
                    _EVENTS[row["event"]],
                    percent(row["p_if_win"]),
                    percent(row["p_if_draw"]),
                    percent(row["p_if_loss"], settled=row["p_if_draw"] is None),
                ]
                for row in own
            ),
            left=(0, 1, 2),
        )
