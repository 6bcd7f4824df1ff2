"""Find the rows of two sources that are the same match.

The expressions read a row of the earlier source beside a row of the later, whose columns end in
`_new`. Rows of the same two teams pair one to one, nearest date first. They are one match if they
are:

- on the same day, whichever side is listed first;
- a day apart, with the same score, the same tournament (not a friendly) or the same league season;
- up to three days apart, if one is a fixture and neither is a friendly, or if they have the same
  score in one league season, or the same decisive score in one tournament and one is from a file;
- a league fixture and a result of that season with the same home side, at most 45 days early;
- two league fixtures of one season and round, or of which one is undated or postponed;
- two results of a league season that both sources cover, if the scores agree, the earlier is 0-0,
  or both sources are providers that cover both days;
- further apart with the same score, if a source covers both days and lists only one of them;
- an undated row and one with the same sides and score, if most of that season agrees too.

A source covers the days from its first result to its last, if it has at least four and lists most
of the other source's matches of those days.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from formbook.data.consolidation import BY_HAND, DECIDED, NEAR_DAYS

PAIRS = pl.Schema({"row": pl.UInt32(), "row_new": pl.UInt32()})

MISDATED_DAYS = 14
"""Within this, the same sides and score are likelier one match than two."""

BROUGHT_FORWARD_DAYS = 45
_POSTPONED_DAYS = 300
_A_LISTING = 4  # results, from which a source's silence about a day is evidence
_SOURCE = pl.col("source").str.replace(r" #\d+$", "")  # a competition's file numbers its results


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
_ONE_LEG = ~_SWAPPED | _either("neutral")  # so not the two legs of a tie
_SAME_GROUND = _ONE_LEG | (_either("ground_unknown") & ~_either("labelled"))
_SAME_YEAR = _old("year") == _new("year")
_SAME_SCORE = _compatible("first_goals") & _compatible("second_goals")
_RESULTS = _old("decided") & _new("decided")
_LEAGUE = ~_SWAPPED & ~_either("neutral") & ~_either("one_off")
_IN_SEASON = _LEAGUE & _either("labelled") & _SAME_YEAR
_COVERED = pl.min_horizontal(_old("day"), _new("day")).is_between("first_day", "last_day")
_SAME_EVENT = (_old("tournament") == _new("tournament")).fill_null(False) & ~_either("friendly")
_NEW_COVERS_OLD = _old("day").is_between(_new("opens"), _new("closes")).fill_null(False)
_OLD_COVERS_NEW = _new("day").is_between(_old("opens"), _old("closes")).fill_null(False)
_ONE_COVERS, _BOTH_COVER = _NEW_COVERS_OLD | _OLD_COVERS_NEW, _NEW_COVERS_OLD & _OLD_COVERS_NEW
_WHOLE = (_NEW_COVERS_OLD & _new("whole")) | (_OLD_COVERS_NEW & _old("whole"))


class Duplicates(NamedTuple):
    """Row numbers, `row` and `row_new`, in the earlier table and the later."""

    same: pl.DataFrame
    doubtful: pl.DataFrame  # the evidence leaves open whether these are one match or two


def pair(
    earlier: pl.DataFrame, later: pl.DataFrame, given: pl.DataFrame | None = None
) -> Duplicates:
    """The matches that are in both tables, one to one, nearest dates first.

    `given` holds pairs that are already certain.
    """
    none = PAIRS.to_frame()
    pairs = none if given is None else given
    rivals = _rivals(earlier, later)
    if rivals.is_empty() or pairs.height == later.height:
        return Duplicates(pairs, none)
    old, new = _features(rivals), _features(later.with_row_index("row"))

    pairs = extend(pairs, _candidates(old, new, pairs, "day"))
    if pairs.height == new.height:
        return Duplicates(pairs, none)

    # The year either side catches dates that fall across the turn of a season.
    years = pl.concat([new.with_columns(bucket=pl.col("year") + shift) for shift in (-1, 0, 1)])
    found = [_candidates(old.with_columns(bucket="year"), years, pairs, "bucket")]
    if old["year"].has_nulls() or new["year"].has_nulls():
        found.append(_candidates(old.filter(pl.col("year").is_null()), new, pairs))
        found.append(_candidates(old, new.filter(pl.col("year").is_null()), pairs))
    apart = pl.concat(found, how="diagonal")
    if apart.is_empty():
        return Duplicates(pairs, none)
    pairs = extend(pairs, apart.filter(_near()))
    apart = apart.join(_shared_stretches(new, pairs), on="year_new", how="left")
    last_result = earlier.select(pl.col("date").filter(DECIDED).max().cast(pl.Int32)).item()
    pairs = extend(pairs, apart.filter(_redated() | _fills_fixture(last_result)))
    apart = apart.filter(_unpaired("row", pairs), _unpaired("row_new", pairs), _RESULTS)
    pairs = extend(pairs, _undated(apart, old, new))
    apart = apart.filter(_GAP < _POSTPONED_DAYS, _lookalike() | _surplus() | (_GAP <= 1))
    if apart.is_empty():
        return Duplicates(pairs, none)
    apart = apart.join(_spans(earlier, new, pairs["row_new"]), on="source", how="left").join(
        _spans(later, old, pairs["row"]).select(pl.all().name.suffix("_new")),
        on="source_new",
        how="left",
    )
    pairs = extend(pairs, apart.filter(_moved()))
    left_over = apart.filter(_unpaired("row", pairs), _unpaired("row_new", pairs))
    return Duplicates(pairs, extend(none, left_over.filter(_open())))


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
    next_day = _SAME_GROUND & (_SAME_SCORE | _IN_SEASON | (_SAME_EVENT & ~_SWAPPED))
    fixture = ~_RESULTS & _ONE_LEG & ~_either("friendly")
    return ((_GAP <= 1) & next_day) | ((_GAP <= NEAR_DAYS) & (fixture | (_IN_SEASON & _SAME_SCORE)))


def _surplus() -> pl.Expr:
    """Both sources cover the earlier date of a league meeting, and only one has it there."""
    unnamed = _old("tournament").is_null() & _new("tournament").is_null()
    return _COVERED & _LEAGUE & (_either("labelled") | unnamed) & _SAME_YEAR


def _redated() -> pl.Expr:
    """What would be a surplus meeting, if the scores did not show it to be the same one."""
    first_is_blank = pl.when(_old("day") < _new("day")).then(_old("blank")).otherwise(_new("blank"))
    in_league = _surplus() & (_SAME_SCORE | first_is_blank | (_GAP <= NEAR_DAYS))
    return in_league | (_COVERED & (_GAP <= 1) & _ONE_LEG)


def _lookalike() -> pl.Expr:
    """Results with the same score, and no ground, season or competition to tell them apart."""
    league_and_cup = _either("labelled") & (_old("one_off") != _new("one_off"))
    renamed = (_GAP <= NEAR_DAYS) & ~league_and_cup  # sources spell competitions differently
    same_season = ~_either("labelled") | _SAME_YEAR
    same_score = _SAME_SCORE & (_old("first_goals").is_null() == _new("first_goals").is_null())
    same_event = _compatible("tournament") | renamed
    return same_score & ~_either("void") & _SAME_GROUND & same_season & same_event


def _moved() -> pl.Expr:
    """One match under two dates, mostly because a source covers both and lists only one."""
    two_lists = ((_old("shared") >= 3) | (_new("shared") >= 3)).fill_null(False)
    two_files = two_lists & _WHOLE & ~_either("by_hand")
    listed_once = (
        pl.when(_GAP <= NEAR_DAYS)
        .then(_ONE_COVERS)
        .when(_GAP <= MISDATED_DAYS)
        .then(_ONE_COVERS & _ONE_LEG | two_files)
        .otherwise(_ONE_LEG & (_WHOLE & _SAME_EVENT | two_files))
    )
    typed_twice = _old("by_hand") & _new("by_hand")
    too_soon = (_GAP <= NEAR_DAYS) & _SAME_EVENT & _ONE_LEG & ~_old("drawn") & ~typed_twice
    each_lists_one = _BOTH_COVER & two_lists & _WHOLE
    rescored = (
        each_lists_one & _surplus() & _either("labelled") & ~_either("typed") & ~_either("void")
    )
    return (_lookalike() & (listed_once | too_soon | each_lists_one)) | rescored


def _open() -> pl.Expr:
    """Results that may well be one match, though nothing shows it."""
    replay = _old("drawn") & _SAME_EVENT & _old("by_hand") & _new("by_hand")
    series = _old("friendly") & _new("friendly")
    typed_late = _old("by_hand") != _new("by_hand")
    days = pl.when(typed_late).then(MISDATED_DAYS).when(_SAME_EVENT).then(6).otherwise(NEAR_DAYS)
    soon = _GAP.le(days) & ~replay & ~series
    unlisted = _ONE_COVERS & (_ONE_LEG | (_GAP <= MISDATED_DAYS))
    next_day = _ONE_COVERS & (_GAP <= 1) & (_ONE_LEG | _SAME_SCORE)
    surplus = _surplus().fill_null(False) & _either("labelled") & _WHOLE
    return ~_either("void") & ((_lookalike() & ((soon & _ONE_LEG) | unlisted)) | surplus | next_day)


def _undated(apart: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Results without a date that repeat another's, in seasons where most of them do."""
    alike = apart.filter(_GAP.is_null(), _ONE_LEG, _lookalike())
    if alike.is_empty():
        return alike
    seasons = ["year", "year_new"]
    for side, season in zip((old, new), seasons, strict=True):
        sizes = side.filter("decided").group_by(pl.col("year").alias(season)).len(f"{season}_size")
        alike = alike.join(sizes, season, nulls_equal=True)
    repeats = pl.col("row_new").n_unique().over(seasons)
    return alike.filter(2 * repeats > pl.min_horizontal("year_size", "year_new_size"))


def _fills_fixture(last_result: int | None) -> pl.Expr:
    """A league fixture that was played, or given a new date, away from its first date."""
    result_day = pl.when(_old("decided")).then(_old("day")).otherwise(_new("day"))
    fixture_day = pl.when(_old("decided")).then(_new("day")).otherwise(_old("day"))
    played = _either("decided") & (result_day >= fixture_day - BROUGHT_FORWARD_DAYS)
    same_round = _old("round") == _new("round")
    moved = _GAP.is_null() | _either("postponed") | played | same_round
    in_season = _IN_SEASON & moved
    called_off = _LEAGUE & _either("postponed") & played & (_GAP < _POSTPONED_DAYS)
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
        "typed",
        _SOURCE,
        tournament=tournament.str.to_lowercase(),
        by_hand=BY_HAND,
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
        drawn=pl.col("home_score").eq_missing(pl.col("away_score")),
        void=pl.col("status") == "void",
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


def extend(
    pairs: pl.DataFrame,
    candidates: pl.DataFrame,
    best_first: Sequence[pl.Expr] = (_GAP, ~_SAME_SCORE, _SWAPPED),
) -> pl.DataFrame:
    """Add the candidates that are each other's best, until none is left."""
    if candidates.is_empty():
        return pairs
    ranked = candidates.sort(*best_first, "row", "row_new", nulls_last=True).select(PAIRS.names())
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


def _spans(table: pl.DataFrame, others: pl.DataFrame, paired: pl.Series) -> pl.DataFrame:
    """The days that each of a table's sources covers, and how many of the `others` it shares.

    A source that lacks most of the other table's results of those days is a selection, and is
    left out. One that lacks few is `whole`.
    """
    day = pl.col("date").cast(pl.Int32)
    results = others.filter("decided").drop_nulls("day").sort("day")
    days, shared = results["day"], results.filter(pl.col("row").is_in(paired.implode()))["day"]

    def within(days: pl.Series) -> pl.Expr:
        ends = pl.lit(days).search_sorted(pl.col("closes"), "right")
        return ends - pl.lit(days).search_sorted(pl.col("opens"), "left")

    return (
        table.filter(DECIDED, ~BY_HAND, day.is_not_null())
        .group_by(_SOURCE)
        .agg(opens=day.min(), closes=day.max(), listed=pl.len())
        .with_columns(shared=within(shared), lacking=within(days) - within(shared))
        .filter(pl.col("listed") >= _A_LISTING, pl.col("lacking") <= pl.col("shared") + 2)
        .with_columns(whole=pl.col("lacking") <= pl.col("shared") / 4 + 2)
    )
