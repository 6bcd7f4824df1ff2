"""Merge match tables, so that each match counts once."""

from collections.abc import Sequence

import polars as pl

from formbook.data.awarded import mark_awarded
from formbook.data.conflicts import refuse_doubles, report_disagreements, report_moves
from formbook.data.consolidation import settle
from formbook.data.duplicates import PAIRS, pair
from formbook.data.matches import HAS_RESULT, SCHEMA


def merge(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One table, sorted by date, from canonical tables whose names agree.

    Rows of one table are never merged with each other. Where two disagree on a score, a typed row
    beats a provider's, and otherwise the later table wins.
    """
    reports = SCHEMA.to_frame().with_columns(record=pl.lit(None, pl.Int64))
    for table in tables:
        rows, doubles = identify(mark_awarded(table), settle(reports), first_free=reports.height)
        refuse_doubles(doubles)
        reports = pl.concat([reports, rows], how="diagonal")
    matches = settle(reports)
    report_disagreements(reports, matches)
    if not (matches is reports and matches["date"].is_sorted(nulls_last=True)):
        matches = matches.sort("date", "record", nulls_last=True)
    return matches.drop("record", "corrected", strict=False)


def identify(
    rows: pl.DataFrame,
    matches: pl.DataFrame,
    *,
    first_free: int,
    given: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each row the `record` of the match that it reports, or a new one from `first_free`.

    Also returns the rows that may repeat a match, each with that match as `other`.
    """
    records = pl.int_range(first_free, first_free + rows.height, eager=True).alias("record")
    same = doubtful = PAIRS.to_frame()
    if rows.height and matches.height:
        same, doubtful = pair(matches, rows, given)
        records.scatter(same["row_new"], matches["record"].gather(same["row"]))
    rows = rows.with_columns(records)

    def beside(pairs: pl.DataFrame) -> pl.DataFrame:
        return rows[pairs["row_new"]].with_columns(matches[pairs["row"]].to_struct("other"))

    if same.height:
        found = same if given is None else same.join(given, "row_new", "anti")
        gaps = rows["date"].gather(found["row_new"]) - matches["date"].gather(found["row"])
        other = pl.col("other").struct
        report_moves(
            beside(found.filter(gaps.dt.total_days().abs() > 1)).filter(
                HAS_RESULT, other["home_score"].is_not_null(), pl.col("typed") | other["typed"]
            )
        )
    return rows, beside(doubtful)
