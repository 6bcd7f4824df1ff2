"""Athletes' Elo ratings and recent points before a race."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.sports import Sport
from formbook.methods.gam.ratings import MAX_K, START, AthleteElo

COMMON = POINTS, OVERALL, OWN = "(points)", "(overall)", "(discipline)"
"""The inputs that every race has. The others are named after a group or another discipline."""

_SIBLINGS = 4  # other disciplines whose ratings are offered; each doubles the subset search
_MONTH = 30
_USUAL_POINTS = tuple(round(100 - 25 * np.log(place)) for place in range(1, 51))


class Race(NamedTuple):
    """One start list, or one leg of a team event's."""

    athletes: list[str]
    discipline: str
    category: str
    day: int
    season: int

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Race":
        first = rows.row(0, named=True)
        when = first["date"].toordinal(), first["season"]
        return cls(rows["athlete"].to_list(), first["discipline"], first["category"] or "", *when)


class Summary(NamedTuple):
    """All that a model takes from an athlete's latest races of a discipline."""

    day: float
    mean: float
    sd: float = 0.0


@dataclass
class Records:
    elo: dict[str, AthleteElo] = field(default_factory=dict)  # overall, by +group and by discipline
    # By discipline and athlete: the day and points of the latest races, newest first.
    points: dict[str, dict[str, list[tuple[int, float]]]] = field(default_factory=dict)


@dataclass
class AthleteForm:
    sport: Sport
    depth: int  # races of each discipline that are remembered
    k: float = 1.0  # multiplies Elo's K
    weights: Mapping[str, float] = field(default_factory=dict)  # of K, by discipline
    records: Records = field(default_factory=Records)

    def __post_init__(self) -> None:
        self._groups = {d.name: [f"+{g}" for g in d.groups] for d in self.sport.disciplines}
        self.groups = sorted({group for groups in self._groups.values() for group in groups})

    def shares(self, race: Race, others: Sequence[str] | None = None) -> dict[str, Floats]:
        """Ratings over the best in the race. A missing one is the race's first quartile.

        Besides the race's own ratings there are `others`: by default, the nearest disciplines'.
        """
        groups = self._groups.get(race.discipline, [])
        others = self._siblings(race.discipline) if others is None else others
        kinds = {OWN: race.discipline} | {k: k for k in [*groups, *others]}
        overall = self._share(OVERALL, race, np.ones(len(race.athletes)))
        return {OVERALL: overall} | {n: self._share(k, race, overall) for n, k in kinds.items()}

    def ratings(self, race: Race) -> dict[str, Floats]:
        """Elo in the discipline, in its groups and overall; or overall alone if none raced it."""
        elo, kinds = self.records.elo, {"rating": OVERALL}
        if race.discipline in elo:
            groups = {group[1:]: group for group in self._groups.get(race.discipline, [])}
            kinds = {"rating": race.discipline, **groups, "overall": OVERALL}
        return {
            n: elo.get(k, AthleteElo()).before(race.athletes, race.season) for n, k in kinds.items()
        }

    def recent(self, race: Race) -> tuple[Floats, Floats]:
        """The points and age in days of the latest races, as (athlete, race). NaN if fewer.

        If nobody listed has raced the discipline, races of any discipline stand in.
        """
        known = self.records.points.get(race.discipline, {})
        if known.keys().isdisjoint(race.athletes):
            tables = self.records.points.values()
            known = {n: _merged(t.get(n, []) for t in tables)[: self.depth] for n in race.athletes}
        table = np.full((len(race.athletes), self.depth, 2), np.nan)
        for row, name in zip(table, race.athletes, strict=True):
            if results := known.get(name):
                row[: len(results)] = results
        return table[..., 1], race.day - table[..., 0]

    def points(self, discipline: str, places: Floats) -> Floats:
        """Nothing past the end of the table, or without a place."""
        table = self.sport.discipline(discipline).points or self.sport.points or _USUAL_POINTS
        return np.array([*table, 0.0])[np.fmin(places - 1, len(table)).astype(np.int64)]

    def absorb(self, race: Race, places: Floats) -> None:
        kinds = [OVERALL, race.discipline, *self._groups.get(race.discipline, [])]
        self._rate(kinds, race, places, self.weights.get(race.discipline, 1.0))
        known = self.records.points.setdefault(race.discipline, {})
        for name, points in zip(race.athletes, self.points(race.discipline, places), strict=True):
            known[name] = [(race.day, int(points)), *known.get(name, [])[: self.depth - 1]]

    def absorb_teams(self, members: pl.DataFrame) -> None:
        """Members take their team's place, with K over its size, in ratings that all legs share."""
        legs = self.sport.discipline(members["discipline"][0]).legs
        groups = [self._groups.get(leg, []) for leg in legs] or [[]]
        kinds = [OVERALL, *(group for group in groups[0] if all(group in g for g in groups))]
        share = members["team"].n_unique() / members.height
        for rows in members.with_columns(category="sex").partition_by("sex"):
            self._rate(kinds, Race.of(rows), places_in(rows), share)

    def forget(self, before: date) -> None:
        """Drop the athletes who have not raced alone since a day."""
        tables, day = self.records.points.values(), before.toordinal()
        active = {name for table in tables for name, races in table.items() if races[0][0] >= day}
        for table in tables:
            for name in table.keys() - active:
                del table[name]
        for elo in self.records.elo.values():
            elo.ratings = {name: round(r, 1) for name, r in elo.ratings.items() if name in active}
            elo.raced = {name: True for name in elo.raced if name in active}

    def condense(self, summary: Callable[[Floats, Floats], Summary]) -> None:
        """Replace each athlete's races by as many stand-ins, with the same summary to the month."""
        for table in self.records.points.values():
            for name, races in table.items():
                day, mean, sd = summary(*np.array(races, np.float64).T)
                swings = (-1.0) ** np.arange(len(races))
                points = mean + sd * (swings - swings.mean()) / (swings.std() or 1)
                table[name] = [(_MONTH * round(day / _MONTH), p) for p in points.round(1).tolist()]

    def _rate(self, kinds: list[str], race: Race, places: Floats, weight: float) -> None:
        placed = np.flatnonzero(~np.isnan(places))
        finishers = [race.athletes[i] for i in placed]
        for kind in kinds if finishers else ():
            elo = self.records.elo.setdefault(kind, AthleteElo())
            k = min(self.k * elo.k(race.category, race.season), MAX_K) * weight
            # A change grows with the field, and beyond this it would overshoot.
            k = min(k, 600 / len(finishers))
            elo.rate(finishers, places[placed], race.season, k, race.category)

    def _share(self, kind: str, race: Race, absent: Floats) -> Floats:
        ratings = self.records.elo.get(kind, AthleteElo()).before(race.athletes, race.season)
        if not (known := np.sort(ratings[~np.isnan(ratings)])).size:
            return absent
        quartile = np.interp((len(known) - 1) / 4, np.arange(len(known)), known)
        return np.where(np.isnan(ratings), quartile, ratings) / max(known[-1], START / 2)

    def _siblings(self, discipline: str) -> list[str]:
        """Those with most groups in common. They come from the sport, so they never change."""
        own = set(self._groups.get(discipline, []))
        others = [d.name for d in self.sport.disciplines if not d.legs and d.name != discipline]
        return sorted(others, key=lambda name: -len(own & {*self._groups[name]}))[:_SIBLINGS]


def _merged(records: Iterable[list[tuple[int, float]]]) -> list[tuple[int, float]]:
    """Newest first. A discipline's stand-ins share one day, so they queue a month apart."""
    queue = [
        (_MONTH * sum(day == other for other, _ in races[:i]) - day, (day, points))
        for races in records
        for i, (day, points) in enumerate(races)
    ]
    return [race for _, race in sorted(queue, key=lambda entry: entry[0])]


def places_in(rows: pl.DataFrame) -> Floats:
    """NaN for those without one."""
    return rows["place"].cast(pl.Float64).to_numpy()


def weighted_mean(points: Floats, weights: Floats) -> Floats:
    """By athlete, over the races on record. 0 where there are none."""
    total = np.where(np.isnan(points), 0, weights).sum(axis=1)
    return np.nansum(points * weights, axis=1) / np.maximum(total, 1e-300)
