"""Say where sources disagree, and set aside a provider's stand-ins for postponed matches."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta

import polars as pl

from formbook.data.matches import HAS_RESULT, PLAYED, Row, linked_teams, place

log = logging.getLogger("formbook")

_OPENING, _FEWEST_CLUBS = timedelta(150), 6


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


def report_doubles(doubles: pl.DataFrame) -> None:
    """Name each result that is counted although it may repeat the one in its column `other`."""
    warn_of(
        doubles,
        lambda row: (
            f"{describe(row)} is counted as well as {describe(row['other'])} "
            f"from {place(row['other'])}. If they are one match, mend its date."
        ),
    )


def report_unlabelled_tiers(tables: Sequence[pl.DataFrame]) -> None:
    """Name two unlabelled leagues that begin side by side, and whose teams meet later."""
    sides = ("home_team", "away_team")
    bare = [t.select("date", *sides) for t in tables if not t["tournament"].count()]
    if not bare or (rows := pl.concat(bare).drop_nulls()).is_empty():
        return
    opening = rows.filter(pl.col("date") < pl.col("date").min() + _OPENING)
    leagues = [
        teams
        for teams in linked_teams(opening)
        if len(teams) >= _FEWEST_CLUBS and opening["home_team"].is_in(teams).sum() > 2 * len(teams)
    ]
    for whole in linked_teams(rows) if len(leagues) > 1 else ():
        if len(joined := [min(teams) for teams in leagues if teams <= whole]) > 1:
            log.warning(
                "%s and %s seem to begin in two divisions, but the results name none. Those are "
                "rated as equals, which flatters promoted clubs. Add a `division` or `Div` column.",
                *joined[:2],
            )
            return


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
