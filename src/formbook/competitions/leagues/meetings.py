"""Which matches a season has: so many round robins, or only those that its file lists."""

from collections import Counter
from functools import cached_property
from itertools import pairwise
from math import comb
from typing import NamedTuple

import polars as pl

from formbook.competitions.format import LISTED
from formbook.competitions.leagues.clubs import Pair, appearances, is_knockout, pairs_of
from formbook.data.matches import linked_teams, teams_of

_MOST_CLUBS = 24  # that are taken to meet twice
_USUAL_TOP = 6  # clubs above a split
_LONGEST_SEASON = 450  # days

_NO_ROUND_ROBIN = (
    "The matches are no round robin, so which remain is not known. Add the remaining fixtures "
    "as rows without a score, or pass --meetings 0 if the file has them all."
)
_PLAY_OFFS = (
    "The matches are no round robin, and the last seem to be play-offs. Mark those in a `stage` "
    "column, or pass --meetings 0 to count them all."
)
_OPEN = (
    "The file does not show how often each pair meets. Pass --meetings N, or --meetings 0 if it "
    "lists every match of the season."
)
_TWO_SEASONS = (
    "Clubs meet more than twice, so the file may hold several seasons. Add a `season` column, or "
    "pass --meetings N if it is one (0 counts every match listed)."
)
SPLIT = (
    "This league splits after its round robins, and the file cannot show how points carry over. "
    "Describe it in a TOML file with `split` (docs/competitions.md), or pass --meetings {} for "
    "the table before the split."
)
_MAY_SPLIT = (
    "The last round pairs each half of the table with itself, so the league seems to have split. "
    "Describe it in a TOML file with `split` (docs/competitions.md), or pass --meetings {} for the "
    "table before the split. If all clubs meet again, pass --meetings {}."
)


class Schedule(NamedTuple):
    meetings: int  # of each pair, or LISTED
    doubt: str | None = None  # why the matches to come are not known
    spoils_table: bool = False  # whether the doubt extends to the matches played


class Evidence(NamedTuple):
    """What is known of a table, besides its rows."""

    previous: pl.DataFrame | None = None  # the same table a season or a stage earlier
    closed: bool = False  # something later has begun
    swiss: bool = False  # its name says that it is no round robin
    short: bool = False  # it is half a year's championship


def laps(pairs: list[Pair]) -> int:
    """The round robins that are complete, give or take a few matches."""
    played = appearances(pairs)
    most = max(played.values(), default=0)
    clubs = sum(3 * count > most for count in played.values())
    times = sorted(Counter(map(frozenset, pairs)).values(), reverse=True)
    needed = comb(clubs, 2) - max(clubs // 2 - 2, 0)
    return times[needed - 1] if 0 < needed <= len(times) else 0


def without_replayed(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop a postponed row whose match is listed again, unless all clubs then play as often."""
    if len(set(appearances(pairs_of(rows)).values())) == 1:
        return rows
    off = pl.col("status").is_in(["postponed", "void"])
    return rows.filter(~off | (~off).sum().over("home_team", "away_team").eq(0))


def _points(rows: pl.DataFrame) -> Counter[str]:
    points = Counter[str]()
    scores = rows.select("home_team", "away_team", pl.col("home_score") - pl.col("away_score"))
    for home, away, lead in scores.drop_nulls().rows():
        points.update({home: 3 * (lead > 0) + (not lead), away: 3 * (lead < 0) + (not lead)})
    return points


class _Shape:
    """A season's rows, in date order, against a round robin."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows = rows = without_replayed(rows).with_columns(
            meeting=pl.int_range(1, pl.len() + 1).over(
                pl.min_horizontal("home_team", "away_team").alias("one"),
                pl.max_horizontal("home_team", "away_team").alias("other"),
            )
        )
        played = appearances(pairs_of(rows))
        self.clubs, self.each = len(played), max(played.values())
        self.spread = self.each - min(played.values())
        self.laps = laps(pairs_of(rows))
        self.extra = rows.filter(pl.col("meeting") > self.laps)
        self.whole = not self.spread and self.laps > 0 and self.extra.is_empty()

    def met(self, times: int) -> pl.DataFrame:
        return self.rows.filter(meeting=times)

    @cached_property
    def begun(self) -> int:
        """The round robins under way. A few play-offs start none."""
        for times in range(self.laps + 2, 1, -1):
            rows = self.met(times)
            opponents = appearances(pairs_of(rows))
            knockout = rows.height < len(opponents) and (
                max(opponents.values()) > 2 or 4 * len(opponents) < 3 * self.clubs
            )
            if rows.height >= min(max(self.clubs // 2, 4), comb(self.clubs, 2)) and not knockout:
                return times
        return 1

    @property
    def uneven(self) -> bool:
        """Whether some pairs meet more often than others by design, as in conferences."""
        repeats = self.met(max(self.laps + 1, 2))
        if 2 * repeats.height >= 3 * self.clubs and len(linked_teams(repeats)) > 1:
            return True
        behind = comb(self.clubs, 2) - self.met(self.laps + 1).height
        return self.spread <= 1 and min(self.met(self.laps + 2).height, behind) >= self.clubs

    @property
    def split(self) -> bool:
        """Whether the leaders and the last clubs play on apart after the round robins."""
        first = self.rows.filter(pl.col("meeting") <= self.laps)
        enough = self.clubs - 1 if self.laps > 1 else 2 * self.clubs
        if not self.laps or self.clubs < 8 or self.extra.height < enough:
            return False
        opening = self.met(self.laps + 1).head(2 * self.clubs)  # play-offs may cross the halves
        early = self.rows.head(first.height).filter(pl.col("meeting") > self.laps).height
        if early > self.clubs // 2 or opening.height < len(teams_of(opening)):
            return False
        order, third = [club for club, _ in _points(first).most_common()], self.clubs // 3
        top, foot = set(order[:third]), set(order[-third:])
        return bool(top) and not any(part & top and part & foot for part in linked_teams(opening))

    @property
    def parts(self) -> bool:
        """Whether the one round after the round robins pairs each half of the table with itself.

        By chance, that happens in a few seasons of a hundred.
        """
        if self.laps < 2 or self.clubs < 10:
            return False
        if not self.clubs // 2 - 1 <= self.extra.height < self.clubs - 1:
            return False
        points = _points(self.rows.filter(pl.col("meeting") <= self.laps))
        totals = sorted(points.values(), reverse=True)
        pairs = [sorted(points[club] for club in pair) for pair in pairs_of(self.extra)]
        return len(totals) == self.clubs and any(
            totals[0] > totals[-1]
            and all(low >= totals[top - 1] or high <= totals[top] for low, high in pairs)
            for top in (_USUAL_TOP, self.clubs // 2)
        )

    @property
    def ends_in_knockouts(self) -> bool:
        last = appearances(pairs_of(self.rows.tail(self.clubs // 2)))
        return self.spread > 2 and max(last.values()) > 2

    @property
    def ahead(self) -> float:
        """The rounds that the file lists after its last result."""
        due = (pl.col("status") == "scheduled") & pl.col("source").is_not_null()
        last = pl.col("date").filter(~due, pl.col("status") != "postponed").max()
        later = self.rows.filter(due, (pl.col("date") >= last).fill_null(True))
        return later.height / (self.clubs // 2)

    @property
    def slow(self) -> bool:
        """Whether home and away against everyone would take far more than a year at this pace."""
        days = self.rows["date"].drop_nulls()
        if self.laps or self.each < 4 or self.clubs < 12 or len(days) < self.rows.height:
            return False
        gaps = sorted((later - day).days for day, later in pairwise(days.unique().sort()))
        span = sum(gaps[:-1]) + min(sum(gaps[-1:]), 21)  # less a winter's break
        return bool(span / (self.each - 1) * 2 * (self.clubs - 1) > _LONGEST_SEASON)

    @property
    def restarts(self) -> bool:
        """Whether the third meetings are undated, or follow the longest break but a winter's."""
        days = self.rows["date"].head(2 * comb(self.clubs, 2) + 1)
        if self.begun < 3 or days.null_count():
            return self.begun > 2 and days.null_count() == 1
        gaps = days.diff().dt.total_days().drop_nulls().to_list()
        return len(gaps) > 1 and gaps[-1] > max(10, *gaps[:-1]) and days[-1].year == days[-2].year

    def follows_by_a_year(self, other: "_Shape") -> bool:
        start, before = self.rows["date"][0], other.rows["date"][0]
        return not (start and before) or (start - before).days > 300


def schedule(rows: pl.DataFrame, evidence: Evidence) -> Schedule:
    """The schedule that the rows, in date order, belong to."""
    if rows.is_empty():
        return Schedule(2)
    now = _Shape(rows)
    before = _Shape(evidence.previous) if evidence.previous is not None else None
    if before and (abs(before.clubs - now.clubs) > 2 or not before.laps):
        before = None
    if now.split:
        return Schedule(now.laps, SPLIT.format(now.laps), True)
    if not before and now.parts:
        return Schedule(now.laps, _MAY_SPLIT.format(now.laps, now.laps + 1), True)
    if now.laps and is_knockout(now.extra, 2) and len(linked_teams(now.extra)) == 1:
        return Schedule(min(now.laps, 4))
    if now.restarts and not (before and before.begun > 2):
        return Schedule(LISTED, _TWO_SEASONS, True)
    if now.whole and (now.ahead > 1 or evidence.closed):
        return Schedule(now.laps if now.laps <= 4 else LISTED)
    if before and before.split:
        after = now.laps >= before.laps and now.extra.height > 0
        return Schedule(before.laps, SPLIT.format(before.laps), after)

    crowded = now.clubs > _MOST_CLUBS and not now.laps and not before
    odd = evidence.swiss or now.uneven or (crowded and now.ends_in_knockouts)
    if evidence.closed and not now.spread:
        return Schedule(LISTED)
    if now.spread <= 1 and now.ahead and (odd or (now.slow and not before and not now.spread)):
        return Schedule(LISTED)
    if odd or (before and before.uneven):
        if now.ends_in_knockouts:
            return Schedule(LISTED, _PLAY_OFFS, True)
        return Schedule(LISTED, _NO_ROUND_ROBIN)
    begun = now.begun
    if begun > 4:
        return Schedule(LISTED, _TWO_SEASONS, True)
    if (
        before
        and begun == before.begun == 1
        and not (evidence.short or now.follows_by_a_year(before))
    ):
        return Schedule(LISTED, _OPEN)  # the file may begin halfway through last season
    if before:
        return Schedule(min(max(begun, before.begun), 4))
    if now.laps > 1 and begun == now.laps:
        return Schedule(begun)
    may_be_all = not now.spread and now.ahead > (2 if begun > 1 else 0 if now.whole else 1)
    if may_be_all or crowded or begun == 3 or (begun == 1 and evidence.short):
        return Schedule(LISTED, _OPEN)
    return Schedule(max(begun, 2))
