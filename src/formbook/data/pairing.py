"""Decide which rows of two sources are the same match.

The expressions read a row of the earlier source beside a row of the later, whose columns end in
`_new`. docs/names.md gives the rules in words.
"""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from formbook.data.settling import DECIDED, NEAR_DAYS

PAIRS = pl.Schema({"row": pl.UInt32(), "row_new": pl.UInt32()})

_BROUGHT_FORWARD_DAYS = 45


def _old(name: str) -> pl.Expr:
    return pl.col(name)


def _new(name: str) -> pl.Expr:
    return pl.col(f"{name}_new")


def _either(name: str) -> pl.Expr:
    return _old(name) | _new(name)


def _compatible(name: str) -> pl.Expr:
    return (_old(name) == _new(name)).fill_null(True)


_GAP = (_old("day") - _new("day")).abs()
_SWAPPED = _old("home_team") != _new("home_team")
_SAME_SCORE = _compatible("first_goals") & _compatible("second_goals")
_RESULTS = _old("decided") & _new("decided")
_LEAGUE = ~_SWAPPED & ~_either("neutral") & ~_either("one_off")
_IN_SEASON = _LEAGUE & _either("labelled") & (_old("year") == _new("year"))
_COVERED = pl.min_horizontal(_old("day"), _new("day")).is_between("first_day", "last_day")


class Pairing(NamedTuple):
    """Row numbers, `row` and `row_new`, in the earlier table and the later."""

    same: pl.DataFrame
    doubtful: pl.DataFrame  # kept as two matches, though one may repeat the other


def pair(earlier: pl.DataFrame, later: pl.DataFrame, given: pl.DataFrame | None = None) -> Pairing:
    """The matches that are in both tables, one to one, nearest dates first.

    `given` holds pairs that are already certain.
    """
    none = PAIRS.to_frame()
    pairs = none if given is None else given
    rivals = _rivals(earlier, later)
    if rivals.is_empty() or pairs.height == later.height:
        return Pairing(pairs, none)
    old, new = _features(rivals), _features(later.with_row_index("row"))

    pairs = _extend(pairs, _candidates(old, new, pairs, "day"))
    if pairs.height == new.height:
        return Pairing(pairs, none)

    # The year either side catches dates that fall across the turn of a season.
    years = pl.concat([new.with_columns(bucket=pl.col("year") + shift) for shift in (-1, 0, 1)])
    found = [_candidates(old.with_columns(bucket="year"), years, pairs, "bucket")]
    if old["year"].has_nulls() or new["year"].has_nulls():
        found.append(_candidates(old.filter(pl.col("year").is_null()), new, pairs))
        found.append(_candidates(old, new.filter(pl.col("year").is_null()), pairs))
    apart = pl.concat(found, how="diagonal")
    if apart.is_empty():
        return Pairing(pairs, none)
    pairs = _extend(pairs, apart.filter(_near()))
    apart = apart.join(_shared_stretches(new, pairs), on="year_new", how="left")
    last_result = earlier.select(pl.col("date").filter(DECIDED).max().cast(pl.Int32)).item()
    pairs = _extend(pairs, apart.filter(_redated() | _fills_fixture(last_result)))
    left_over = apart.filter(_unpaired("row", pairs), _unpaired("row_new", pairs), _RESULTS)
    return Pairing(pairs, _extend(none, left_over.filter((_GAP <= 1) | _surplus())))


def _rivals(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """The numbered earlier rows that could pair at all. Few remain when `later` is short."""
    sides = pl.concat([later["home_team"], later["away_team"]]).unique().implode()
    rows = earlier.lazy().with_row_index("row")
    if not later["date"].has_nulls():
        first = pl.lit(later["date"].min()) - timedelta(days=366)
        rows = rows.filter((pl.col("date") >= first).fill_null(True))
    return rows.filter(pl.col("home_team").is_in(sides), pl.col("away_team").is_in(sides)).collect()


def _near() -> pl.Expr:
    """Dates that differ as time zones and television schedules make them."""
    same_ground = (
        ~_SWAPPED | _either("neutral") | (_either("ground_unknown") & ~_either("labelled"))
    )
    same_event = (_old("tournament") == _new("tournament")) & ~_either("friendly")
    next_day = same_ground & (_SAME_SCORE | _IN_SEASON | (same_event & ~_SWAPPED))
    fixture = ~_RESULTS & (~_SWAPPED | _either("neutral")) & ~_either("friendly")
    return ((_GAP <= 1) & next_day) | ((_GAP <= NEAR_DAYS) & (fixture | (_IN_SEASON & _SAME_SCORE)))


def _surplus() -> pl.Expr:
    """Both sources cover the earlier date of a league meeting, and only one has it there."""
    unnamed = _old("tournament").is_null() & _new("tournament").is_null()
    return _COVERED & _LEAGUE & (_either("labelled") | unnamed) & (_old("year") == _new("year"))


def _redated() -> pl.Expr:
    """What would be a surplus meeting, if the scores did not show it to be the same one."""
    first_is_blank = pl.when(_old("day") < _new("day")).then(_old("blank")).otherwise(_new("blank"))
    in_league = _surplus() & (_SAME_SCORE | first_is_blank | (_GAP <= NEAR_DAYS))
    return in_league | (_COVERED & (_GAP <= 1) & (~_SWAPPED | _either("neutral")))


def _fills_fixture(last_result: int | None) -> pl.Expr:
    """A league fixture that was played, or given a new date, away from its first date."""
    result_day = pl.when(_old("decided")).then(_old("day")).otherwise(_new("day"))
    fixture_day = pl.when(_old("decided")).then(_new("day")).otherwise(_old("day"))
    played = _either("decided") & (result_day >= fixture_day - _BROUGHT_FORWARD_DAYS)
    same_round = _old("round") == _new("round")
    moved = _GAP.is_null() | _either("postponed") | played | same_round
    in_season = _IN_SEASON & moved
    called_off = _LEAGUE & _either("postponed") & played & (_GAP < 300)
    # With neither date nor season, a fixture is one still to come, which no old result can fill.
    to_come = _new("typed") if last_result is None else _new("day") >= last_result
    listed = _LEAGUE & _old("year").is_null() & (to_come | ~_new("decided"))
    relisted = _LEAGUE & _new("year").is_null() & ~_old("decided")
    return ~_RESULTS & _compatible("round") & (in_season | called_off | listed | relisted)


def _features(table: pl.DataFrame) -> pl.DataFrame:
    home, away = pl.col("home_team"), pl.col("away_team")
    ordered = home < away
    tournament = pl.col("tournament")
    label = pl.col("season").str.extract(r"^(\d{4})").cast(pl.Int32)
    day = pl.col("date").cast(pl.Int32)
    return table.select(
        "row",
        "home_team",
        "tournament",
        "typed",
        first=pl.when(ordered).then(home).otherwise(away),
        second=pl.when(ordered).then(away).otherwise(home),
        first_goals=pl.when(ordered).then("home_score").otherwise("away_score"),
        second_goals=pl.when(ordered).then("away_score").otherwise("home_score"),
        day=day,
        year=label.fill_null((day - 181).cast(pl.Date).dt.year()),  # seasons turn on 1 July
        labelled=label.is_not_null(),
        round=pl.col("round").str.extract(r"(\d+)").cast(pl.Int64, strict=False),
        decided=DECIDED,
        blank=(pl.col("home_score") + pl.col("away_score")).eq_missing(0),
        postponed=pl.col("status") == "postponed",
        neutral=pl.col("neutral").fill_null(False),
        ground_unknown=pl.col("neutral").is_null(),
        friendly=tournament.str.contains("(?i)friendl").fill_null(False),
        one_off=tournament.str.contains(r"(?i)friendl|cup|copa|pokal|puchar|play.?off").fill_null(
            False
        ),
    )


def _candidates(
    old: pl.DataFrame, new: pl.DataFrame, pairs: pl.DataFrame, *keys: str
) -> pl.DataFrame:
    """Unpaired rows side by side, where the same two teams meet and the keys agree."""
    on = ["first", "second", *keys]
    return old.filter(_unpaired("row", pairs)).join(
        new.select(pl.all().name.suffix("_new")).filter(_unpaired("row_new", pairs)),
        left_on=on,
        right_on=[f"{key}_new" for key in on],
        coalesce=False,
    )


def _unpaired(side: str, pairs: pl.DataFrame) -> pl.Expr:
    return ~pl.col(side).is_in(pairs[side].implode())


def _extend(pairs: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Add the candidates that are each other's best, until none is left."""
    if candidates.is_empty():
        return pairs
    best_first = [_GAP, ~_SAME_SCORE, _SWAPPED, "row", "row_new"]
    ranked = candidates.sort(best_first, nulls_last=True).select(PAIRS.names())
    while (ranked := ranked.filter(_unpaired("row", pairs), _unpaired("row_new", pairs))).height:
        pairs = pl.concat([pairs, ranked.filter(pl.all_horizontal(pl.all().is_first_distinct()))])
    return pairs


def _shared_stretches(new: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """For each season, the days over which the two sources list mostly the same matches."""
    day, paired = pl.col("day"), pl.col("paired")
    first, last = day.filter(paired).min(), day.filter(paired).max()
    return (
        new.with_columns(paired=pl.col("row").is_in(pairs["row_new"].implode()))
        .group_by(year_new="year")
        .agg(
            first_day=first, last_day=last, found=paired.sum(), of=day.is_between(first, last).sum()
        )
        .filter(pl.col("found") >= 3, 2 * pl.col("found") >= pl.col("of"))
    )
