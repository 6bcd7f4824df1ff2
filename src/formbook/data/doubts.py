"""Say where sources disagree, and set aside a provider's stand-ins for postponed matches."""

import logging
from collections.abc import Callable
from typing import Any

import polars as pl

from formbook.data.matches import HAS_RESULT, place

log = logging.getLogger("formbook")

Row = dict[str, Any]

_SHOWN = 3
_SIDES = ["home_team", "away_team"]
_SCORE = ["home_score", "away_score"]


def describe(row: Row) -> str:
    """A match in a few words: `Japan 2-1 Qatar (2027-01-10)`."""
    score = "v" if row["home_score"] is None else f"{row['home_score']}-{row['away_score']}"
    return f"{row['home_team']} {score} {row['away_team']} ({row['date'] or 'undated'})"


def warn_of(rows: pl.DataFrame, sentence: Callable[[Row], str]) -> None:
    """Warn of the first few rows, and count the rest."""
    for row in rows.head(_SHOWN).iter_rows(named=True):
        log.warning("%s: %s", place(row), sentence(row))
    if rows.height > _SHOWN:
        log.warning("... and %s more like these.", f"{rows.height - _SHOWN:,}")


def report_disagreements(reports: pl.DataFrame, matches: pl.DataFrame) -> None:
    """Name each report whose score lost to another's."""
    if reports.height == matches.height:
        return
    contested = reports.filter(pl.col("record").is_duplicated(), HAS_RESULT)
    kept = matches.filter(pl.col("record").is_in(contested["record"].implode()), HAS_RESULT)
    both = contested.join(kept.select("record", kept=pl.struct(pl.all())), on="record")
    home, away, team = (pl.col("kept").struct[name] for name in (*_SCORE, "home_team"))
    same_way = pl.col("home_team") == team
    differs = (pl.col("home_score") != pl.when(same_way).then(home).otherwise(away)) | (
        pl.col("away_score") != pl.when(same_way).then(away).otherwise(home)
    )
    warn_of(
        both.filter(differs).sort("date", "record"),
        lambda row: (
            f"{describe(row)} disagrees with {place(row['kept'])}. Kept {describe(row['kept'])}."
        ),
    )


def report_doubles(matches: pl.DataFrame, rows: pl.DataFrame, pairs: pl.DataFrame) -> None:
    """Name each unpaired result that lies a day from an unpaired meeting of the same sides."""
    if pairs.height == rows.height:
        return

    def unpaired(table: pl.DataFrame, side: str) -> pl.LazyFrame:
        free = ~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(pairs[side].implode())
        return table.lazy().select(
            "date", *_SIDES, *_SCORE, "source", "line", keep=free & HAS_RESULT
        )

    new = unpaired(rows, "row_new").filter("keep")
    days = pl.concat([new.with_columns(day=pl.col("date") + pl.duration(days=n)) for n in (-1, 1)])
    old = unpaired(matches, "row").filter("keep")
    doubles = days.join(old, left_on=["day", *_SIDES], right_on=["date", *_SIDES], suffix="_old")
    warn_of(
        doubles.sort("date", "line").collect(),
        lambda row: (
            f"{describe(row)} is counted beside their {row['home_score_old']}-"
            f"{row['away_score_old']} of {row['day']}. If they are one match, mend its date."
        ),
    )


def without_stand_ins(table: pl.DataFrame) -> pl.DataFrame:
    """Drop the bare 0-0 that a provider leaves on a postponed match's first date.

    It has none of the figures that the file's other results have, and the same sides meet on the
    same ground later in the season.
    """
    bare = pl.all_horizontal(pl.col("home_odds", "home_shots", "home_shots_on_target").is_null())
    if 5 * table.filter(bare, HAS_RESULT).height >= table.filter(HAS_RESULT).height:
        return table
    season = pl.col("season").fill_null(
        pl.col("date").dt.offset_by("-6mo").dt.year().cast(pl.String)
    )
    replayed = pl.col("date") < pl.col("date").filter(~bare).max().over(*_SIDES, season)
    blank = (pl.col("status") == "played") & (pl.sum_horizontal(_SCORE) == 0)
    stand_in = (blank & bare & replayed & ~pl.col("typed")).fill_null(False)
    warn_of(
        table.filter(stand_in),
        lambda row: f"{describe(row)} is set aside: it was postponed and played later.",
    )
    return table.filter(~stand_in)
