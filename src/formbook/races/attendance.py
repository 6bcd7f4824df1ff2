"""Who has been racing, and how likely each is to turn up for the next race of a discipline."""

import math
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Flags, Floats
from formbook.data.races import INDIVIDUAL, STARTED
from formbook.data.sports import Sport

DECAY = 0.1  # of a race's weight, for each later race of its kind
_FADING = 500  # days in which it also fades by a factor of e. Chosen on the seasons to 2021/22
SEASON = timedelta(days=250)  # longer than a winter, and shorter than the way back to the last
_WINDOW = timedelta(days=5 * 365)
_SUMMER = timedelta(days=120)  # a longer break parts two seasons
_STALE_YEARS = 3.0
_WHOLE_SEASON = timedelta(days=90)  # from the first race to the last
_RETURNING = 0.4  # of the athletes of one season, the least share that a whole next one shows
_GONE = 8  # races of an athlete's own kinds, missed in a row
_NEVER = 20  # races of a discipline, which show that whoever missed them all does not race it
_KIND = ["discipline", "category"]

_HELD = pl.Schema(
    {"date": pl.Date, "discipline": pl.String, "category": pl.String, "winner": pl.String}
    | {"listed": pl.Int64, "finishers_only": pl.Boolean}
)
_CAREERS = pl.Schema({"athlete": pl.String, "first": pl.Date, "last": pl.Date, "races": pl.Int64})
_STARTS = pl.Schema(
    {"athlete": pl.String, "discipline": pl.String, "category": pl.String, "weight": pl.Float64}
)


class _Race(NamedTuple):
    day: date
    listed: int
    finishers_only: bool


class _Share(NamedTuple):
    """For each athlete, of a discipline's races since their debut."""

    started: Floats
    weight: Floats  # of those races
    never: Flags


@dataclass(frozen=True)
class Attendance:
    held: pl.DataFrame = field(default_factory=_HELD.to_frame)  # one row a race
    careers: pl.DataFrame = field(default_factory=_CAREERS.to_frame)
    starts: pl.DataFrame = field(default_factory=_STARTS.to_frame)  # the latest race weighs 1

    def after(self, results: pl.DataFrame) -> "Attendance":
        """The attendance once these later races are counted."""
        results = results.filter(STARTED)
        races = races_in(results)
        day = pl.col("date").to_physical()
        age = DECAY * pl.int_range(pl.len()).reverse() + (day.max() - day) / _FADING
        # The latest race so far of each kind is aged with the new ones, and its fading is that of
        # all the earlier starts.
        latest = self.held.group_by(_KIND).agg(pl.col("date").max(), race_id=None)
        both = pl.concat([latest, races.select(latest.columns)], how="vertical_relaxed")
        both = both.with_columns(fade=(-age.over(_KIND)).exp())
        new = results.filter(INDIVIDUAL).join(both.select("race_id", "fade"), "race_id")
        old = self.starts.join(both.filter(pl.col("race_id").is_null()), _KIND, nulls_equal=True)
        fade = pl.col("fade")
        starts = pl.concat(
            [
                old.select("athlete", *_KIND, weight=pl.col("weight") * fade),
                new.select("athlete", *_KIND, weight=fade),
            ]
        )
        starts = starts.group_by("athlete", *_KIND, maintain_order=True).sum()
        return Attendance(
            pl.concat([self.held, races.select(_HELD.names())]),
            self.seen(results, races=1).careers,
            starts.filter(pl.col("weight") > 1e-3),
        )

    def seen(self, rows: pl.DataFrame, races: int = 0) -> "Attendance":
        """The attendance with these athletes known to be active on these dates."""
        new = rows.select("athlete", first="date", last="date", races=pl.lit(races, pl.Int64))
        careers = pl.concat([self.careers, new]).group_by("athlete", maintain_order=True)
        spans = pl.col("first").min(), pl.col("last").max(), pl.col("races").sum()
        return Attendance(self.held, careers.agg(spans), self.starts)

    def last_held(self, discipline: str | None = None, category: str | None = None) -> date | None:
        return max((races[-1].day for races in self._kinds(discipline, category)), default=None)

    def active(self) -> pl.DataFrame:
        """The careers that reach into the latest season, in any discipline.

        A few results of a new season do not retire everyone else. Until it is whole, those of the
        season before stay, unless they have missed many of its races of their own kinds.
        """
        days, last = self.held["date"].sort(), pl.col("last")
        if days.is_empty():
            return self.careers
        latest = _season_after(days)
        if (since := self._recent) == latest:
            return self.careers.filter(last > latest)
        races = self.held.filter(pl.col("date") > latest).select(_KIND)
        absent = self.starts.join(self.careers.filter(last <= latest), "athlete", "semi")
        missed = absent.join(races, _KIND, nulls_equal=True)["athlete"].value_counts()
        gone = missed.filter(pl.col("count") >= _GONE)
        return self.careers.filter(last > since).join(
            gone, "athlete", "anti", maintain_order="left"
        )

    def recent_races(self, discipline: str, category: str | None) -> int:
        """How many were held in the latest whole season of results, or after it."""
        return sum(
            r.day > self._recent for races in self._kinds(discipline, category) for r in races
        )

    def turnout(self, athletes: pl.Series, sport: Sport, discipline: str, category: str) -> Floats:
        """The weighted share of a discipline's recent races that each athlete has started.

        Where those races are few or old, the highest share within its first group stands in. A
        start in a pursuit shows one in the race before it. NaN for an athlete without a result.
        """
        groups = set(sport.discipline(discipline).groups[:1])
        others = [sport.discipline(name) for name in {name for name, _ in self._starts}]
        related = [d.name for d in others if not groups or groups & set(d.groups)]
        pursuits = [d.name for d in others if discipline in d.follows]
        own, borrowed = (
            np.max([self._share(name, category).started for name in (discipline, *names)], axis=0)
            for names in (pursuits, related + pursuits)
        )
        _, weight, never = self._share(discipline, category)
        if sport.discipline(discipline).field:  # whoever missed it may not have qualified
            own = borrowed
        borrowed = np.where(never, own, borrowed)
        latest, last = self.last_held(), self.last_held(discipline, category)
        age = (latest - last).days / 365 if latest and last else math.inf
        trust = weight**2 / (weight**2 + 1) * math.exp(-age / _STALE_YEARS)
        rows = [self._rows.get(name, -1) for name in athletes.to_list()]
        return np.append(trust * own + (1 - trust) * borrowed, np.nan)[rows]

    def never_in(self, discipline: str, category: str | None) -> pl.Series:
        """The athletes whose careers span many of its races, with no start in any."""
        return self.careers["athlete"].filter(self._share(discipline, category).never)

    def _kinds(self, discipline: str | None, category: str | None) -> list[list[_Race]]:
        return [
            races
            for (name, whose), races in self._calendar.items()
            if discipline in (None, name) and (None in (category, whose) or category == whose)
        ]

    @cached_property
    def _calendar(self) -> dict[tuple[str, str | None], list[_Race]]:
        kinds = self.held.group_by(_KIND).agg("date", "listed", "finishers_only").rows()
        return {(name, whose): sorted(map(_Race, *facts)) for name, whose, *facts in kinds}

    @cached_property
    def _starts(self) -> dict[tuple[str, str | None], list[Any]]:
        kinds = self.starts.group_by(_KIND).agg("athlete", "weight").rows()
        return {(name, whose): columns for name, whose, *columns in kinds}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.careers["athlete"].to_list())}

    @cached_property
    def _recent(self) -> date:
        return self._whole_season_after(self.held["date"].sort())

    def _whole_season_after(self, days: pl.Series) -> date:
        """The day before the latest season whose results are long and broad enough to go by."""
        since = _season_after(days)
        if (earlier := days.filter(days <= since)).is_empty():
            return since
        before = self.careers.filter(
            pl.col("first") <= earlier[-1], pl.col("last") > earlier[-1] - SEASON
        )
        broad = (before["last"] > since).sum() >= _RETURNING * before.height
        if broad and days[-1] - days[len(earlier)] >= _WHOLE_SEASON:
            return since
        return self._whole_season_after(earlier)

    @cached_property
    def _shares(self) -> dict[tuple[str, str | None], _Share]:
        return {}

    def _share(self, discipline: str, category: str | None) -> _Share:
        if (discipline, category) not in self._shares:
            self._shares[discipline, category] = self._counted(discipline, category)
        return self._shares[discipline, category]

    def _counted(self, discipline: str, category: str | None) -> _Share:
        kinds, started = {(discipline, category), (discipline, None)}, np.zeros(len(self._rows))
        if not (races := sorted(race for kind in kinds for race in self._calendar.get(kind, ()))):
            return _Share(started, started, started > 0)
        for athletes, weights in (self._starts[kind] for kind in kinds if kind in self._starts):
            started[[self._rows[name] for name in athletes]] += weights
        ages = np.array([(races[-1].day - race.day).days for race in races[::-1]])
        weight = np.exp(-DECAY * np.arange(len(ages)) - ages / _FADING) * _shown(races)[::-1]
        career = (np.datetime64(races[-1].day) - self.careers["first"].to_numpy()).astype(np.int64)
        since = np.searchsorted(ages, np.minimum(career, _WINDOW.days), side="right")
        possible = np.append(0, weight.cumsum())[since]
        share = np.minimum(started / np.maximum(possible, 1), 1)
        return _Share(share, possible, (started == 0) & (since >= _NEVER))


def _shown(races: list[_Race]) -> Floats:
    """The share of each race's starters whom its result lists, going by the last full list.

    An athlete who is missing from a list of finishers may well have started.
    """
    shares, field = [], 1
    for race in races:
        field = field if race.finishers_only else race.listed
        shares.append(min(race.listed / field, 1.0))
    return np.array(shares)


def _season_after(days: pl.Series) -> date:
    """The day before the latest season, of these days in order."""
    openings = days.filter(days.diff() > _SUMMER)
    return max([days[-1] - SEASON, *(day - timedelta(1) for day in openings)])


def races_in(results: pl.DataFrame) -> pl.DataFrame:
    """One row a race, with its winner's name or, in a team event, nation."""
    who = pl.when(INDIVIDUAL).then("athlete").otherwise("nation")
    return results.group_by("race_id", maintain_order=True).agg(
        pl.col("date", *_KIND, "finishers_only").first(),
        winner=who.sort_by("place", who, nulls_last=True).first(),
        listed=pl.len().cast(pl.Int64),
    )
