"""How conditions, stakes and explanations look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from formbook.cli.render import grid, percent, say

if TYPE_CHECKING:
    import polars as pl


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
