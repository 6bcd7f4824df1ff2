"""How a match is rated when its ground is not known."""

from collections.abc import Sequence

import polars as pl


def with_grounds(matches: pl.DataFrame, sources: Sequence[pl.DataFrame], kind: str) -> pl.DataFrame:
    """Rate an international on neutral ground if its source leaves the ground blank.

    That holds only for `sources` that do mark home matches. In any other, and for clubs, the
    side listed first is at home.
    """
    if kind != "nations" or not matches["neutral"].has_nulls():
        return matches
    marking = {name for table in sources for name in table.filter(neutral=False)["source"].unique()}
    blank = pl.col("source").is_in(marking) & pl.col("home_score").is_not_null()
    return matches.with_columns(pl.col("neutral").fill_null(pl.when(blank).then(True)))
