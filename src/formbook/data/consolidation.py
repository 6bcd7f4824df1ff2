"""Combine several reports of a match into one row.

The store settles its versions with these rules each time it is read. A change to them would change
what an earlier day is said to have known.
"""

import polars as pl

from formbook.data.columns import ORIGIN
from formbook.data.matches import LABELS, opposite

NEAR_DAYS = 3
"""Reports further apart than this describe a postponement, not a quirk of scheduling."""

DECIDED = pl.col("status").is_in(["played", "awarded", "double-forfeit", "void"])
"""Rows that are no longer fixtures."""

UNDATED = DECIDED & (pl.col("status") != "void") & pl.col("date").is_null()
"""Results from a source that has no dates."""

BY_HAND = pl.col("typed").fill_null(False) & pl.col("line").is_null()
"""Scores typed as a line of text, which come from no file."""

_AWARDED = pl.col("status").is_in(["awarded", "double-forfeit"])
_VERDICT = ("home_score", "away_score", "status", *ORIGIN)
_WITH_THE_SCORE = ("extra_time", "shootout_winner")


def settle(reports: pl.DataFrame) -> pl.DataFrame:
    """One row for each `record`, in no set order, from its reports, given oldest first.

    A column `corrected` may mark the reports that are a user's last word.
    """
    if reports["record"].n_unique() == reports.height:
        return reports
    repeated = reports["record"].is_duplicated()
    contested = reports.filter(repeated)
    corrected = pl.col("corrected").fill_null(False) if "corrected" in reports else pl.lit(False)
    filled = {each.name for each in contested if each.count()} - {"record"}
    columns = [name for name in reports.columns if filled & {name, opposite(name)}]
    by_match = _same_way_round(_ranked(contested.lazy(), corrected), columns).group_by("record")
    settled = by_match.agg(_choose(name).alias(name) for name in columns)
    return pl.concat([reports.filter(~repeated), settled.collect()], how="diagonal")


def _ranked(reports: pl.LazyFrame, corrected: pl.Expr) -> pl.LazyFrame:
    """Put the most trusted report of each match first."""
    date, home, away = pl.col("date"), pl.col("home_score"), pl.col("away_score")
    early = (pl.col("played_on").max().over("record") - date).dt.total_days() > NEAR_DAYS
    typed = pl.col("typed").fill_null(False) & DECIDED
    padded = typed & _counts_shoot_out() & ~corrected.any().over("record")
    shots = pl.col("home_shots_on_target")
    unfilled = (home + away == 0) & shots.is_null() & (shots.count().over("record") > 0)
    filled = ~unfilled.fill_null(False) | typed
    trust = [DECIDED, ~pl.col("stand_in"), ~padded, typed, _AWARDED, filled]
    return (
        reports.with_row_index("arrival")
        .with_columns(played_on=pl.when(DECIDED).then(date))
        .with_columns(stand_in=(early & (home + away == 0)).fill_null(False))
        .sort(*trust, "arrival", descending=True)
    )


def _counts_shoot_out() -> pl.Expr:
    """A win for the side that, by another report, drew and won on penalties."""
    lead = pl.col("home_score") - pl.col("away_score")
    winner = pl.when(lead > 0).then("home_team").when(lead < 0).then("away_team")
    on_penalties = pl.when(lead == 0).then("shootout_winner").last(ignore_nulls=True).over("record")
    return ((winner == on_penalties) & ~_AWARDED).fill_null(False)


def _same_way_round(ranked: pl.LazyFrame, columns: list[str]) -> pl.LazyFrame:
    """List first the side that is said to be at home, or else the side that came first."""
    home = pl.col("home_team")
    host = pl.when(~pl.col("neutral")).then(home).first(ignore_nulls=True).over("record")
    swapped = home != host.fill_null(home.min_by("arrival").over("record"))
    return ranked.with_columns(swapped=swapped).with_columns(
        pl.when("swapped").then(other).otherwise(name).alias(name)
        for name in columns
        if (other := opposite(name))
    )


def _choose(name: str) -> pl.Expr:
    """The value that a column takes, from a match's ranked reports."""
    column = pl.col(name)
    if name in _VERDICT:
        return column.first()
    if name == "date":
        return _date()
    if name in LABELS:
        return pl.coalesce(_earliest(column, DECIDED), column.first(ignore_nulls=True))
    usable = ~pl.col("stand_in")
    if name in _WITH_THE_SCORE:
        home, away = pl.col("home_score"), pl.col("away_score")
        usable = (home == home.first()) & (away == away.first())
    if name == "xg_provider":
        return column.filter(usable & pl.col("home_xg").is_not_null()).first()
    return pl.when(usable).then(column).first(ignore_nulls=True)


def _earliest(column: pl.Expr, among: pl.Expr) -> pl.Expr:
    return column.min_by(pl.when(among & column.is_not_null()).then("arrival"))


def _date() -> pl.Expr:
    """A result takes its latest date, so that it is never seen before it was played.

    Outside leagues, one day's difference is a time zone's, and the first source's date stands.
    """
    first, last = _earliest(pl.col("date"), DECIDED), pl.col("played_on").max()
    time_zone = ((last - first).dt.total_days() <= 1) & (pl.col("season").count() == 0)
    return pl.coalesce(
        pl.when(time_zone).then(first), last, pl.col("date").first(ignore_nulls=True)
    )
