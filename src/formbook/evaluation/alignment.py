"""Find the tested matches in someone else's list of them."""

import polars as pl

from formbook.data.duplicates import pair
from formbook.data.matches import conform
from formbook.data.timeline import respelled


def align(matches: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The listed rows that are among the matches, one to one and nearest dates first.

    Each gains its `row` in `matches`, and `turned` if it names the sides the other way round.
    """
    teams = pl.concat([matches["home_team"], matches["away_team"]])
    sides = respelled(pl.concat([listed["home_team"], listed["away_team"]]), teams)
    named = {"home_team": sides.head(listed.height), "away_team": sides.tail(listed.height)}
    # On neutral ground a pairing holds either way round, and never across a season.
    fixtures = conform(listed.select("date", **named, neutral=True))
    same = pair(conform(matches), fixtures).same.sort("row")
    turned = fixtures["home_team"].gather(same["row_new"]) != matches["home_team"][same["row"]]
    return listed[same["row_new"]].with_columns(row=same["row"], turned=turned)
