"""Make one row of several reports of a match.

The store settles its versions with these rules each time it is read. A change to them would change
what an earlier day is said to have known.
"""

import polars as pl

NEAR_DAYS = 3
"""Reports further apart than this describe a postponement, not a quirk of scheduling."""

DECIDED = pl.col("status").is_in(["played", "awarded", "void"])
"""Rows that are no longer fixtures."""

_VERDICT = ("home_score", "away_score", "status", "source", "line", "typed")
_WITH_THE_SCORE = ("extra_time", "shootout_winner")
_LABELS = ("tournament", "season", "round")
_FROM_ONE_SOURCE = {"xg_provider": "home_xg"}


def settle(reports: pl.DataFrame) -> pl.DataFrame:
    """One row for each `record`, in no set order, from its reports, given oldest first."""
    repeated = reports["record"].is_duplicated()
    if not repeated.any():
        return reports
    ranked = _rank(reports.filter(repeated))
    settled = ranked.group_by("record").agg(
        _choose(name).alias(name) for name in reports.columns if name != "record"
    )
    return pl.concat([reports.filter(~repeated), settled.select(reports.columns)])


def _rank(reports: pl.DataFrame) -> pl.DataFrame:
    """Put the most trusted report of each match first, with all sides the same way round."""
    date = pl.col("date")
    last_played = date.filter(DECIDED).max().over("record")
    blank = pl.col("home_score") + pl.col("away_score") == 0
    stand_in = (blank & ((last_played - date).dt.total_days() > NEAR_DAYS)).fill_null(False)
    trust = [DECIDED, ~stand_in, pl.col("typed").fill_null(False), pl.col("status") == "awarded"]
    ranked = (
        reports.with_row_index("arrival")
        .with_columns(stand_in=stand_in)
        .sort(*trust[:2], trust[2] & DECIDED, trust[3], "arrival", descending=True)
    )
    home = pl.col("home_team")
    host = home.filter(~pl.col("neutral")).first()
    swapped = home != host.fill_null(home.get(pl.col("arrival").arg_min())).over("record")
    return ranked.with_columns(swapped=swapped).with_columns(
        pl.when("swapped").then(other).otherwise(name).alias(name)
        for name in reports.columns
        if (other := _opposite(name)) in reports.columns
    )


def _opposite(column: str) -> str | None:
    side, _, rest = column.partition("_")
    return {"home": f"away_{rest}", "away": f"home_{rest}"}.get(side)


def _choose(name: str) -> pl.Expr:
    """The value that a column takes, from a match's ranked reports."""
    column = pl.col(name)
    if name in _VERDICT:
        return column.first()
    if name == "date":
        return _date()
    if name in _WITH_THE_SCORE:
        home, away = pl.col("home_score"), pl.col("away_score")
        return column.filter(home == home.first(), away == away.first()).drop_nulls().first()
    if name in _LABELS:
        return column.sort_by(~DECIDED, "arrival").drop_nulls().first()
    present = pl.col(_FROM_ONE_SOURCE.get(name, name)).is_not_null()
    return column.filter(present & ~pl.col("stand_in")).first()


def _date() -> pl.Expr:
    """A result takes its latest date, so that it is never seen before it was played.

    Outside leagues, one day's difference is a time zone's, and the first source's date stands.
    """
    played = pl.col("date").filter(DECIDED)
    first = played.sort_by(pl.col("arrival").filter(DECIDED)).first()
    time_zone = ((played.max() - first).dt.total_days() <= 1) & pl.col("season").is_null().all()
    return pl.coalesce(
        pl.when(time_zone).then(first), played.max(), pl.col("date").drop_nulls().first()
    )
