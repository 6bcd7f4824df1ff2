"""Mark the scores that are known to have been awarded."""

from datetime import date
from functools import cache

import polars as pl

from formbook.data.matches import PLAYED
from formbook.data.shipped import shipped_toml
from formbook.data.spellings import look_up, shipped_aliases


@cache
def _rulings() -> dict[tuple[date, int, int], list[tuple[str, str, str]]]:
    rulings: dict[tuple[date, int, int], list[tuple[str, str, str]]] = {}
    for pool, rows in shipped_toml("awarded").items():
        for day, home, away, home_score, away_score in rows:
            rulings.setdefault((day, home_score, away_score), []).append((pool, home, away))
    return rulings


def mark_awarded(table: pl.DataFrame) -> pl.DataFrame:
    """Give the status `awarded` to rows with the date, sides and score of a known ruling."""
    suspects = (
        table.select("date", "home_score", "away_score", "home_team", "away_team", "status")
        .with_row_index()
        .filter(pl.col("date").is_in([day for day, _, _ in _rulings()]), PLAYED)
    )
    found = [
        index
        for index, day, home_score, away_score, *sides, _ in suspects.iter_rows()
        for pool, *teams in _rulings().get((day, home_score, away_score), ())
        if [look_up(side, shipped_aliases(pool)) for side in sides] == teams
    ]
    return table.with_columns(table["status"].clone().scatter(found, "awarded")) if found else table
