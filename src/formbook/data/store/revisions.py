"""Compare a new copy of a file with the stored one, to find deleted, moved and changed rows.

A file is a copy of a stored one if it has the same address, or the same name and most of the same
matches, or repeats at least 10 rows and three quarters of it. It is newer if it was downloaded or
has a later result. Only a few missing rows count as deleted: a file that lacks more is an extract.
Rows before its start, after its end or where it is unreadable are never deleted.
"""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from formbook.data.consolidation import BY_HAND, DECIDED, NEAR_DAYS
from formbook.data.duplicates import PAIRS, extend

DOWNLOADED = pl.col("source").str.contains("^https?://")

_FILE = pl.col("source").str.extract(r"([^/\\]*)$")
_FIXTURE = ["date", "home_team", "away_team"]
_VERDICT = [*_FIXTURE, "home_score", "away_score", "status", "tournament", "neutral"]
_NAMELESS = "the data frame"
_IDENTICAL = 10  # rows, which show a file of another name to be a copy
_NEXT_ROUND = timedelta(30)  # later rows under the same file name may be another season's


class Revision(NamedTuple):
    rows: pl.DataFrame  # `seen_in` is now also a changed row's record, and then `seen_at` is null
    outdated: pl.DataFrame  # the stored reports that no longer hold


def revise(reports: pl.DataFrame, rows: pl.DataFrame, deleted: pl.Series) -> Revision:
    """Compare a file's recalled rows with the standing reports from its earlier copies.

    `deleted` lists the records that a provider has deleted before.
    """
    unchanged = Revision(rows, reports.clear())
    download = rows.select(DOWNLOADED.all()).item()

    def repeats(stored: pl.DataFrame) -> bool:
        nothing_new = not download and not rows["seen_at"].has_nulls()
        held = stored["record"].is_in(rows["seen_in"].implode())
        return stored.is_empty() or (nothing_new and bool(held.all()))

    if repeats(reports) or repeats(earlier := _earlier_copies(reports, rows)):
        return unchanged
    latest = earlier.unique("record", keep="last", maintain_order=True)
    rows = _with_holders(rows, latest)
    absent = _inside(latest, rows, download)
    few = max(2, rows.height // 10 if download else min(rows.height // 100, 20))
    moves = _moves(absent if absent.height <= max(few, rows.height / 4) else absent.clear(), rows)
    rows = rows.with_columns(rows["holder"].clone().scatter(moves["row_new"], moves["record"]))
    absent = absent.join(moves, "record", "anti")

    compared = [*_VERDICT, "shootout_winner", "home_odds"] if download else _VERDICT
    said = latest.select("record", said=pl.struct(compared))
    rows = rows.join(said, left_on="holder", right_on="record", how="left", maintain_order="left")
    changed = pl.col("holder").is_not_null() & pl.struct(compared).ne_missing(pl.col("said"))
    returned = pl.col("seen_in").is_in(deleted.implode()).fill_null(False)
    unseen = pl.col("seen_at").is_null()

    reach, before = (_last_result(each) for each in (rows, latest))
    if download:  # A mirror that is behind ends earlier, and repeats what has been put right.
        behind = reach < before and rows.select((changed | returned).any()).item()
        newer = not behind or moves.height > 0 or rows.select(unseen.any()).item()
    else:
        newer = _last_result(rows.filter(unseen)) > before
    if not newer:
        if download or reach < before:
            return unchanged
        # It ends on the same day, so it can only have dropped what an earlier copy had.
        absent = absent.filter(
            _FILE.is_in(rows.select(_FILE).to_series().implode()) & (_FILE != _NAMELESS),
            pl.col("recorded_at") <= pl.lit(rows["first_stored"]).max(),
        )
        changed = returned = pl.lit(False)
    if absent.height > few or (not download and 4 * absent.height > rows.height):
        absent = absent.clear()

    # A new row of the user's own file would otherwise be a later word than their correction.
    amended = reports.filter(BY_HAND | (pl.col("action") == "correct"))["record"]
    changed |= unseen & pl.col("typed") & pl.col("holder").is_in(amended.implode()).fill_null(False)
    revised = pl.concat([absent["record"], rows.filter(changed)["holder"]])
    rows = rows.with_columns(
        seen_in=pl.coalesce("holder", pl.when(~returned).then("seen_in")),
        seen_at=pl.when(~changed & ~returned).then("seen_at"),
    )
    outdated = earlier.filter(pl.col("record").is_in(revised.implode()))
    return Revision(rows.drop("holder", "said"), outdated)


def in_reach(rows: pl.DataFrame) -> pl.Expr:
    """Versions that may be from an earlier copy of the rows' file."""
    if not rows["date"].count():
        return pl.lit(False)
    source, typed = rows.select("source", "typed").row(0)
    first, last = (pl.lit(day) for day in (rows["date"].min(), rows["date"].max()))
    of_its_days = (pl.col("typed") == typed) & pl.col("date").is_between(first, last + _NEXT_ROUND)
    return of_its_days | (pl.col("source") == source) & DOWNLOADED


def _last_result(rows: pl.DataFrame) -> float:
    day = pl.col("date").filter(DECIDED).max().cast(pl.Int32).cast(pl.Float64)
    return float(rows.select(day.fill_null(float("-inf"))).item())


def _earlier_copies(reports: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The reports from the same address, or from files that the rows mostly repeat."""
    source, name = rows.select("source", _FILE.alias("name")).row(0)
    last = pl.lit(rows["date"].max())
    address = DOWNLOADED & (pl.col("source") == source)
    rivals = reports.filter(pl.col("action") != "correct", ~BY_HAND, in_reach(rows))
    listed = rivals.join(rows.select(*_FIXTURE, listed=True).unique(), _FIXTURE, "left")
    repeated = pl.struct("record", "content").is_in(
        rows.select(pl.struct(record="seen_in", content="content")).to_series().implode()
    )
    within = pl.col("date") <= last
    same_name = (_FILE.first() == name) & (name != _NAMELESS)
    copies = (
        listed.group_by("source")
        .agg(
            copy=address.any()
            | same_name & (2 * pl.col("listed").sum() > within.sum())
            | (repeated.sum() >= _IDENTICAL) & (4 * repeated.sum() >= 3 * within.sum())
        )
        .filter("copy")
    )
    return rivals.filter(pl.col("source").is_in(copies["source"].implode()))


def _with_holders(rows: pl.DataFrame, latest: pl.DataFrame) -> pl.DataFrame:
    """Add `holder`: the record that the row was seen in, or that has its date and sides."""
    seen_in = pl.col("seen_in")
    turn = pl.int_range(pl.len()).over(_FIXTURE).alias("turn")
    free = latest.filter(~pl.col("record").is_in(rows["seen_in"].implode()))
    found = (
        rows.with_row_index("row")
        .filter(pl.col("seen_at").is_null())
        .with_columns(turn)
        .join(free.select(*_FIXTURE, "record", turn), [*_FIXTURE, "turn"])
    )
    holders = rows.select(holder=pl.when(seen_in.is_in(latest["record"].implode())).then(seen_in))
    return rows.with_columns(holders["holder"].scatter(found["row"], found["record"]))


def _inside(latest: pl.DataFrame, rows: pl.DataFrame, download: bool) -> pl.DataFrame:
    """The reports that the rows lack, other than where the file was cut short or is unreadable."""
    held = pl.col("record").is_in(rows["holder"].implode())
    first, last = (pl.lit(day) for day in (rows["date"].min(), rows["date"].max()))
    placed = latest.drop_nulls("date").sort("date", "line")
    head = (held.cum_sum() == 0) & (pl.col("date") <= first)
    tail = (held.cum_sum(reverse=True) == 0) & (pl.col("date") >= last)
    # A download with nothing new in it may have been cut short, or be a mirror that is behind.
    replaced = (tail.sum() == 1) & rows["seen_at"].has_nulls()
    absent = placed.filter(~held, ~tail | replaced if download else ~head & ~tail)
    holes = rows.select(
        opens=pl.min_horizontal(pl.col("date"), pl.col("date").shift()),
        closes=pl.max_horizontal(pl.col("date"), pl.col("date").shift()),
    ).filter(rows["line"].diff() > 1)
    if absent.height and holes.height:
        unread = absent.join_where(
            holes, pl.col("date") >= pl.col("opens"), pl.col("date") <= pl.col("closes")
        )
        return absent.join(unread, "record", "anti")
    return absent


def _moves(absent: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The `record` of each `row_new` that took the place of an absent report of the same teams."""

    def features(table: pl.DataFrame, index: str) -> pl.DataFrame:
        ordered = pl.col("home_team") < pl.col("away_team")
        return table.select(
            index,
            "date",
            "tournament",
            sides=pl.concat_list("home_team", "away_team").list.sort().list.join("\n"),
            ours=pl.when(ordered).then("home_score").otherwise("away_score"),
            theirs=pl.when(ordered).then("away_score").otherwise("home_score"),
        )

    arrivals = rows.with_row_index("row_new").filter(pl.coalesce("holder", "seen_in").is_null())
    both = features(absent.with_row_index("row"), "row").join(
        features(arrivals, "row_new"), "sides", suffix="_new"
    )
    gap = (pl.col("date") - pl.col("date_new")).dt.total_days().abs()
    ours, theirs, event = (
        (pl.col(name) == pl.col(f"{name}_new")).fill_null(True)
        for name in ("ours", "theirs", "tournament")
    )
    stand_in = (pl.col("ours") + pl.col("theirs") == 0) & (pl.col("date") < pl.col("date_new"))
    alike = both.filter(gap <= 366, (gap <= NEAR_DAYS) | event & (ours & theirs | stand_in))
    pairs = extend(PAIRS.to_frame(), alike, [gap])
    return pairs.with_columns(absent["record"].gather(pairs["row"]))
