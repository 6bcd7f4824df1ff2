"""Lay sources over one another, so that each match counts once."""

from collections.abc import Sequence

import polars as pl

from formbook.data.awarded import mark_awarded
from formbook.data.doubts import report_disagreements, report_doubles
from formbook.data.matches import SCHEMA
from formbook.data.pairing import pair
from formbook.data.settling import settle


def merge(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One table, sorted by date, from canonical tables whose names agree.

    Rows of one table are never merged with each other. Where two disagree on a score, a typed row
    beats a provider's, and otherwise the later table wins.
    """
    reports = SCHEMA.to_frame().with_columns(record=pl.lit(None, pl.Int64))
    for table in tables:
        rows = identify(mark_awarded(table), settle(reports), first_free=reports.height)
        reports = pl.concat([reports, rows], how="diagonal")
    matches = settle(reports)
    report_disagreements(reports, matches)
    if not (matches is reports and matches["date"].is_sorted(nulls_last=True)):
        matches = matches.sort("date", "record", nulls_last=True)
    return matches.drop("record")


def identify(
    rows: pl.DataFrame,
    matches: pl.DataFrame,
    *,
    first_free: int,
    given: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Give each row the `record` of the match that it reports, or a new one from `first_free`."""
    records = pl.int_range(first_free, first_free + rows.height, eager=True).alias("record")
    if rows.height and matches.height:
        same, doubtful = pair(matches, rows, given)
        records.scatter(same["row_new"], matches["record"].gather(same["row"]))
        if doubtful.height:
            others = matches[doubtful["row"]].to_struct("other")
            report_doubles(rows[doubtful["row_new"]].with_columns(others))
    return rows.with_columns(records)
