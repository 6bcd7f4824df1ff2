"""Report sources that disagree, and drop a provider's placeholder scores for postponed matches."""

from collections.abc import Callable, Sequence
from datetime import timedelta

import polars as pl

from formbook.data.matches import HAS_RESULT, LABELS, PLAYED, Row, place
from formbook.errors import FormbookError, log

_SHOWN = 3
_SIDES = ["home_team", "away_team"]
_SCORE = ["home_score", "away_score"]
_OCCASION = ["date", "sex", "age_group", *LABELS]
_YEARS, _LATELY = timedelta(3 * 365), timedelta(60)
_A_HISTORY = 5000  # results
_BUSY = 0.1  # the share of games that follow another within a day, where that is the custom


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

    def sentence(row: Row) -> str:
        winner = row["kept"]["shootout_winner"]
        how = f" {winner} won on penalties, whose goals are no part of a score." if winner else ""
        return (
            f"{describe(row)} disagrees with {place(row['kept'])}. "
            f"Kept {describe(row['kept'])}.{how}"
        )

    warn_of(both.filter(differs).sort("date", "record"), sentence)


def refuse_two_scores(table: pl.DataFrame, times: Sequence[str] = ()) -> None:
    """Stop at a match that a file lists twice on one day, with no label or time to part the two.

    That is no slip where teams often play again within a day, as in a series or a festival. One
    that is years old, or months old in a long history, changes little.
    """
    day, sides = pl.col("date"), pl.col(_SIDES)
    results = table.filter(PLAYED).select(*_SIDES, *_SCORE, *_OCCASION, *times, "source", "line")
    pair = pl.min_horizontal(sides).alias("one"), pl.max_horizontal(sides).alias("other")
    long = results.height > _A_HISTORY  # which may give both legs one date
    match = pl.struct(*(_SIDES if long else pair), *_OCCASION, *times)
    twice = results.filter(day > day.max() - (_LATELY if long else _YEARS)).filter(
        match.is_duplicated()
    )
    if twice.is_empty():
        return
    games = results.unpivot(_SIDES, index="date").sort("date")
    soon = games.select((day.diff().over("value").dt.total_days() <= 1).sum()).item()
    if soon - twice.height > _BUSY * games.height or twice.height > _BUSY * results.height + 4:
        return
    first, second, *_ = twice.filter(match == match.first()).iter_rows(named=True)
    raise FormbookError(
        f"{place(second)}: {describe(second)} is also in row {first['line']}, as "
        f"{describe(first)}. Delete the wrong row. If they are two matches, give each its own "
        "date or `round`."
    )


def refuse_doubles(doubles: pl.DataFrame) -> None:
    """Stop at a result that may or may not repeat the one in its column `other`."""
    for row in doubles.iter_rows(named=True):
        other = row["other"]
        more = f" {doubles.height - 1:,} more are like it." if doubles.height > 1 else ""
        raise FormbookError(
            f"{place(row)}: {describe(row)} may be the same match as {describe(other)} from "
            f"{place(other)}. If it is, give both one date; a stored match is moved by `formbook "
            f'correct "{other["home_team"]} v {other["away_team"]}" --date {other["date"]} '
            f"--move-to {row['date']}`. If they are two matches, list both in one file and give "
            f"that first, or name the tournament of each.{more}"
        )


def report_moves(moved: pl.DataFrame) -> None:
    """Name each result that is taken for the one in its column `other`, under another date."""
    warn_of(
        moved,
        lambda row: (
            f"{describe(row)} is the match that {place(row['other'])} dates "
            f"{row['other']['date']}, and counts once. If they are two, list both in one file."
        ),
    )


def without_stand_ins(table: pl.DataFrame) -> pl.DataFrame:
    """Drop the bare 0-0 that a provider leaves on a postponed match's first date.

    It has no shots, though the season's other results do, and the same sides meet on the same
    ground later that season. Without that later meeting it is only reported.
    """
    if not table["home_shots_on_target"].count():
        return table
    bare, date = pl.col("home_shots_on_target").is_null(), pl.col("date")
    season = pl.col("season").fill_null(date.dt.offset_by("-6mo").dt.year().cast(pl.String))
    blank = PLAYED & (pl.sum_horizontal(_SCORE) == 0) & ~pl.col("typed")
    suspect = blank & bare & (pl.when(PLAYED).then(bare).mean().over(season) < 0.1)
    replayed = (date < pl.when(~bare).then(date).max().over(*_SIDES, season)).fill_null(False)
    warn_of(
        table.filter(suspect & replayed),
        lambda row: f"{describe(row)} is set aside: it was postponed and played later.",
    )
    warn_of(
        table.filter(suspect & ~replayed),
        lambda row: f"{describe(row)} has no shots, and may not have been played that day.",
    )
    return table.filter(~(suspect & replayed))
