"""Playing races and their rankings on a batch of paths. Each stage puts its entrants in order.

Each athlete has one draw of skill for the whole competition. Selectors see it, so does every
race, and a pursuit starts in the order of the sprint that was just simulated.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.arrays import Counts, Flags, Floats, Singles
from formbook.competitions.batches import Batch, Sums
from formbook.competitions.format import RankingSection
from formbook.competitions.placings import Placing, sifted
from formbook.competitions.race_format import Qualification, RaceSection
from formbook.compiled import kernel
from formbook.races.model import THRESHOLDS, Outlook, head_start
from formbook.races.simulation import (
    DEEPEST,
    Keys,
    finishing_orders,
    frequencies,
    normals,
    place_counts,
)
from formbook.races.starters import SURE, Candidates, Season, best, merits
from formbook.streams import Stream

STRIDE = 2**20
"""In a slot, entrant i of stage k has the number k * STRIDE + i."""

# How much more of a day's form lasts for a season than the filter says. It was chosen on the
# standings of the World Cups to 2021/22.
_LASTING = 1.5
_REPORTED = 10  # the places of a ranking that have a chance of their own


class Outcome(NamedTuple):
    """A stage on each path. The paths are the last axis."""

    order: Keys  # the entrant in each of the stage's `places`
    figures: NDArray[Any]  # who started a race; a ranking's three medals and its total


@dataclass(eq=False)
class Race:
    """`entrants` have a `nation` and `members`. In a race that was held they have a `place`, and
    come in order. In any other they have `available`, `named` and `personal`, and are grouped by
    nation.
    """

    rules: RaceSection
    entrants: pl.DataFrame
    outlook: Outlook | None = None
    quota: int | None = None  # starters for each nation
    field: int | None = None  # starters in all
    parent: "Race | None" = None  # with the same entrants, of whom the first `field` start
    depth: int = DEEPEST  # the places that are needed
    qualify: Qualification | None = None  # for that field
    earlier: tuple["Race", ...] = ()  # the individual races that may qualify for it
    scale: tuple[int, ...] = ()  # the points by place of those that have none of their own
    standings: "Ranking | None" = None  # without them, the best rated are taken to lead
    lay_offs: float = 0.0  # the sport's

    @property
    def title(self) -> str:
        return self.rules.title

    @cached_property
    def names(self) -> pl.DataFrame:
        """Each entrant's `athlete`, who in a team is the first member, and `nation`."""
        return self.entrants.select(pl.col("members").list[0].alias("athlete"), "nation")

    @property
    def places(self) -> list[int]:
        """Athletes who really tied share one."""
        if self.outlook:
            return list(range(1, min(self.depth, self.entrants.height) + 1))
        return [place for place in self.entrants["place"].drop_nulls() if place <= self.depth]

    def play(self, paths: "Paths") -> Outcome:
        members, rules = paths.members[self], self.rules
        if not self.outlook:
            order = np.arange(len(self.places), dtype=np.int32)[:, None].repeat(paths.width, 1)
            return Outcome(order, np.ones((len(members), paths.width), np.bool_))
        # Its random numbers go by its name, so that no other race can change them.
        stream = paths.stream / f"{rules.pool}/{rules.date}/{rules.title}"
        skill = paths.skill[members[:, 0]]
        if members.shape[1] > 1:
            skill = paths.skill[members].sum(axis=1) / np.float32(np.sqrt(members.shape[1]))
        if self.parent:
            shift = self._head_starts(paths.outcomes[self.parent].order, self.outlook)
        else:
            shift = self._starters(self.outlook, skill, paths, stream / "pick")
        lasting = np.minimum(self.outlook.shared * _LASTING, 0.95)
        outlook = self.outlook._replace(shared=lasting) if rules.points else self.outlook
        order = finishing_orders(outlook, stream, paths.width, self.depth, skill=skill, shift=shift)
        return Outcome(order, shift > -np.inf)

    def count(self, outcome: Outcome) -> list[Counts]:
        """How often each entrant reached each threshold, and started."""
        starts = outcome.figures.view(np.uint8).sum(axis=1, dtype=np.uint16)  # of one batch
        return [_reached(outcome, self), starts.astype(np.int64)]

    def _starters(
        self, outlook: Outlook, skill: Singles, paths: "Paths", stream: Stream
    ) -> Singles:
        """0 for those who start and minus infinity for the rest: the best who are available."""
        named, available = (self.entrants[name].to_numpy() for name in ("named", "available"))
        fit = np.exp(-self.lay_offs * (self.rules.date - paths.opening).days * ~named)
        own = [outlook.mean + 2 * SURE * named, outlook.spread * outlook.shared, available, fit]
        candidates = Candidates(paths.members[self][:, 0].copy(), *np.array(own, np.float32))
        merit = merits(candidates, skill, paths.season if self.rules.points else Season(), stream)
        if self.field:
            return best(self._qualified(merit, paths), self.field)
        if not self.quota:
            return best(merit, len(merit))
        picked = best(merit, self.quota, self._groups)
        if self.rules.extra:
            leaders = self._leaders(merit, self.rules.extra, paths)
            return np.maximum(picked, best(merit, self.quota + 1, self._groups) + leaders)
        return picked

    def _qualified(self, merit: Singles, paths: "Paths") -> Singles:
        """Merit, raised for those whom the rules put first."""
        if not (rules := self.qualify):
            return merit
        sure, day = np.zeros(merit.shape, np.bool_), self.rules.date
        if rules.standings:
            sure = self._leaders(merit, rules.standings, paths) == 0
        if rules.days:
            recent = (race for race in self.earlier if (day - race.rules.date).days <= rules.days)
            points = _points(paths, {r: r.rules.points or self.scale for r in recent}, self)
            merit = np.where(merit > SURE, merit, _by_points(points, merit))
        if rules.medallists:
            medals = {race: (1, 1, 1) for race in self.earlier if not race.rules.points}
            won = _points(paths, medals, self) > 0
            merit = np.where(won & (merit == -np.inf), np.float32(0), merit)  # a medallist is there
            sure |= won
        return np.asarray(merit + SURE * sure, np.float32)

    def _leaders(self, merit: Singles, places: int, paths: "Paths") -> Singles:
        """Those who lead the standings before this race. The next replaces one who is not there."""
        merit = np.minimum(merit, 32)  # a named starter's is no guide
        if table := self.standings:
            played = {race: race.rules.points for race in table.races if race in paths.outcomes}
            points = _points(paths, played, self) + table.carried_by(self)[:, None]
            merit = _by_points(points, merit)
        return best(merit, places)

    @cached_property
    def _groups(self) -> Counts:
        """The bounds of those who compete for places. No quota binds an athlete of no nation."""
        nations, personal = (self.entrants[name].to_list() for name in ("nation", "personal"))
        opens = (
            i
            for i, own in enumerate(nations)
            if not (i and own == nations[i - 1] and own) or personal[i]
        )
        return np.array([*opens, len(nations)], np.int64)

    def _head_starts(self, order: Keys, outlook: Outlook) -> Singles:
        """The first of the earlier race start, each with what that place is worth."""
        order = order[: self.field]
        shift = np.full((self.entrants.height + 1, order.shape[1]), -np.inf, np.float32)
        worth = outlook.carry * head_start(np.arange(1.0, len(order) + 1), len(order))
        shift[order, np.arange(order.shape[1])] = self.rules.head_start * worth[:, None]
        return shift[:-1]


class Ranking:
    """Nations by their gold, silver and bronze medals, or athletes by points and then by those.

    `carried` has the `athlete`, `nation` and `points` of standings that the races add to, and marks
    those who are `listed`. Any other athlete may have up to the last listed total.
    """

    def __init__(
        self, rules: RankingSection, races: list[Race], carried: pl.DataFrame | None = None
    ) -> None:
        self.title, self.races, self.by_points = rules.name, races, rules.by == "points"
        self.counted = rules.count if self.by_points else 0  # each athlete's best results, or all
        for race in races:
            race.depth = max(race.depth, len(race.rules.points))
        key = "athlete" if self.by_points else "nation"
        tables = [race.names for race in races]
        listed = tables if carried is None else [*tables, carried["athlete", "nation"]]
        everyone = pl.concat(listed).drop_nulls(key)
        members = pl.concat_list("athlete").list.head(int(self.by_points))
        self.entrants = everyone.unique(key, keep="last").sort(key).with_columns(members=members)
        self.places = list(range(1, min(DEEPEST, self.entrants.height) + 1))
        self._index = index = {name: row for row, name in enumerate(self.entrants[key].to_list())}
        # A spare last row takes NOBODY, and an athlete of no nation.
        self._rows = [
            np.array([index.get(name, len(index)) for name in [*table[key].to_list(), None]])
            for table in tables
        ]
        self._scales = [race.rules.points if self.by_points else (1, 1, 1) for race in races]
        medals = sum(place <= 3 for race in races for place in race.places)
        self._carried, self._at_most = np.zeros((2, len(index) + 1), np.int32)
        self.known_to = len(index)  # the places whose holders are known so far
        if carried is not None:
            self._carried[[index[name] for name in carried["athlete"]]] = carried["points"]
            totals = carried.filter("listed")["points"].to_numpy()
            self._at_most = np.maximum(self._carried, totals.min())
            self.known_to = len(totals)
        most = max(medals, sum(map(max, self._scales)) + int(self._carried.max()))
        self._spans = [medals + 1] * 3 + [most + 1]

    def play(self, paths: "Paths") -> Outcome:
        figures = self._added(
            {race: paths.outcomes[race].order for race in self.races}, paths.width
        )
        if not (self.by_points or paths.placings):
            return Outcome(np.empty((0, paths.width), np.int32), figures)
        depth = len(self.places[: None if paths.placings else _REPORTED])
        order = np.empty((paths.width, depth), np.int32)
        lots = (paths.stream / self.title).uniform(*figures.shape[1:])
        _rank(self._standing(figures), lots, np.full(order.shape, -1.0), order)
        return Outcome(order.T, figures)

    def count(self, outcome: Outcome) -> list[Counts]:
        """How often each athlete reached each threshold, and had each total. Or how often each
        nation had the lead or a share of it, and had each count of each medal and of all.
        """
        if self.by_points:
            return [_reached(outcome, self), frequencies(outcome.figures[3], self._spans[3])]
        standing = self._standing(outcome.figures)
        first = (standing == standing.max(axis=0, initial=0)).sum(axis=1)
        return [first, *map(frequencies, outcome.figures, self._spans)]

    def carried_by(self, race: Race) -> Singles:
        """The points of the standings that were given, for each of a race's entrants."""
        rows = [self._index.get(name, -1) for name in race.names["athlete"].to_list()]
        return self._carried[rows].astype(np.float32)

    def so_far(self) -> Counts:
        """Each entrant's total from the races that were held."""
        held = {race: np.c_[: len(race.places)] for race in self.races if not race.outlook}
        return self._added(held, 1)[3, :, 0]

    def ceiling(self) -> Counts:
        """Each entrant's total after winning every race to come, with every bonus."""
        ones = np.ones((self.entrants.height + 1, 1), np.int32)
        scores = [
            ones * (max(scale) + race.rules.bonus)
            if race.outlook
            else self._scores(k, np.c_[: len(race.places)], np.zeros((4, len(ones), 1), np.int32))
            for k, (race, scale) in enumerate(zip(self.races, self._scales, strict=True))
        ]
        return (self._best_of(scores) + self._at_most[:, None])[:-1, 0]

    def _added(self, orders: Mapping[Race, NDArray[Any]], width: int) -> NDArray[Any]:
        figures, scores = np.zeros((4, self.entrants.height + 1, width), np.int32), []
        for number, race in enumerate(self.races):
            if race in orders:
                total = self._scores(number, orders[race], figures)
                if self.counted:
                    scores.append(total.copy())
                    total[:] = 0
        figures[3] += self._best_of(scores) + self._carried[:, None]
        return figures[:, :-1]

    def _scores(self, number: int, order: NDArray[Any], figures: Keys) -> Keys:
        """Add one race to the figures. Returns their totals."""
        places, scale = np.array(self.races[number].places, np.int64), self._scales[number]
        order = np.ascontiguousarray(order, np.int32)
        _award(order, places, self._rows[number], np.array(scale, np.int32), figures)
        return figures[3]

    def _best_of(self, scores: list[Keys]) -> Any:
        return np.sort(scores, axis=0)[-self.counted :].sum(axis=0) if scores else 0

    def _standing(self, figures: Counts) -> Counts:
        standing = np.zeros(figures.shape[1:], np.int64)
        for figure in (3, 0, 1, 2) if self.by_points else range(3):
            standing *= self._spans[0]
            standing += figures[figure]
        return standing


Stage = Race | Ranking


@dataclass
class RaceTally(Sums):
    paths: int
    passed: Counts  # the paths that were tried, and those left after each placing in turn
    stages: list[list[Counts]]  # as each one's `count` gives them

    def add(self, other: Self) -> Self:
        both = zip(self.stages, other.stages, strict=True)
        self.stages = [list(map(np.add, *pair)) for pair in both]
        self.paths, self.passed = self.paths + other.paths, self.passed + other.passed
        return self


class RaceSimulation:
    """Only the paths on which the `placings` hold are counted."""

    def __init__(self, stages: Sequence[Stage], placings: Sequence[Placing]) -> None:
        self.stages, self.placings = stages, placings
        teams = {s: s.entrants["members"].to_list() for s in stages if isinstance(s, Race)}
        names = sorted({name for race in teams.values() for team in race for name in team})
        self.athletes = index = {name: number for number, name in enumerate(names)}
        self.members = {
            race: np.array([[index[name] for name in team[:size]] for team in own])
            for race, own in teams.items()
            for size in [min(map(len, own), default=0)]
        }
        self.opening = min((race.rules.date for race in teams if race.outlook), default=date.min)

    def tally(self, batch: Batch) -> RaceTally:
        tallies = []
        for paths, kept, passed in sifted(batch, self.placings, lambda own: Paths(self, own)):
            outcomes = paths.outcomes
            if len(kept) < paths.width:
                outcomes = {s: Outcome(*(a.take(kept, -1) for a in o)) for s, o in outcomes.items()}
            tallies.append(RaceTally(len(kept), passed, [s.count(o) for s, o in outcomes.items()]))
        return reduce(RaceTally.add, tallies)


class Paths:
    """Every stage, played in turn."""

    def __init__(self, simulation: RaceSimulation, batch: Batch) -> None:
        self.stream, self.width = batch.stream, batch.paths
        self.members, self.placings = simulation.members, simulation.placings
        self.skill = normals(self.stream / "skill", len(simulation.athletes), self.width)
        self.opening = simulation.opening
        self.possible: Flags = np.ones(self.width, np.bool_)
        self.outcomes: dict[Stage, Outcome] = {}
        for stage in simulation.stages:
            self.outcomes[stage] = stage.play(self)

    @cached_property
    def season(self) -> Season:
        return Season(*((self.stream / name).uniform(*self.skill.shape) for name in Season._fields))

    @cached_property
    def slots(self) -> Keys:
        """The places of all the stages, one after another."""
        return np.vstack([k * STRIDE + each.order for k, each in enumerate(self.outcomes.values())])


def _points(paths: Paths, scales: Mapping[Race, Sequence[int]], race: Race) -> Singles:
    """What the entrants of a race have scored in some earlier ones."""
    rows = np.full(len(paths.skill), race.entrants.height)  # a spare row takes everyone else
    rows[paths.members[race][:, 0]] = np.arange(race.entrants.height)
    points = np.zeros((1, race.entrants.height + 1, paths.width), np.int32)
    for earlier, scale in scales.items():
        own = np.append(rows[paths.members[earlier][:, 0]], race.entrants.height)
        places = np.array(earlier.places, np.int64)
        _award(paths.outcomes[earlier].order, places, own, np.array(scale, np.int32), points)
    return points[0, :-1].astype(np.float32)


def _by_points(points: Singles, merit: Singles) -> Singles:
    """A merit that goes by points, and then by the old one. No total brings it near SURE."""
    return np.asarray((points + merit / 64) / 256, np.float32)


def _reached(outcome: Outcome, stage: Stage) -> Counts:
    places = np.array(stage.places[: len(outcome.order)], np.int64)
    counts = place_counts(outcome.order[: np.sum(places <= DEEPEST)], stage.entrants.height)
    return counts @ (places[: counts.shape[1], None] <= list(THRESHOLDS.values()))


@kernel
def _rank(standing: Counts, lots: Singles, keys: Floats, order: Keys) -> None:
    """Each path's leaders, as (path, place). `keys` is room for their standings, and negative."""
    for entrant in range(len(standing)):
        for path in range(len(order)):
            key, place = standing[entrant, path] + np.float64(lots[entrant, path]), order.shape[1]
            while place and key > keys[path, place - 1]:
                if place < order.shape[1]:
                    keys[path, place] = keys[path, place - 1]
                    order[path, place] = order[path, place - 1]
                place -= 1
            if place < order.shape[1]:
                keys[path, place], order[path, place] = key, entrant


@kernel
def _award(order: Keys, places: Counts, rows: Counts, scale: Keys, figures: Keys) -> None:
    """The last of the figures takes the points. Any before it count first places, and so on."""
    last = len(figures) - 1
    for k in range(min(len(places), len(order))):
        place = places[k] - 1
        for path in range(order.shape[1] if place < len(scale) else 0):
            figures[last, rows[order[k, path]], path] += scale[place]
        for path in range(order.shape[1] if place < last else 0):
            figures[place, rows[order[k, path]], path] += 1
