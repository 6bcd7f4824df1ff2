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

from formbook.arrays import Counts, Flags, Singles
from formbook.competitions.batches import Batch, Sums
from formbook.competitions.format import RankingSection
from formbook.competitions.placings import Placing, sifted
from formbook.competitions.race_format import RaceSection
from formbook.compiled import kernel
from formbook.races.model import THRESHOLDS, Outlook, head_start
from formbook.races.simulation import DEEPEST, NOBODY, Keys, finishing_orders, normals, place_counts
from formbook.streams import Stream

STRIDE = 2**20
"""In a slot, entrant i of stage k has the number k * STRIDE + i."""

# In races for points. Both were chosen on the standings of the World Cups to 2021/22.
_HABIT = 0.7  # the share of races that an athlete skips or starts by one draw for the season
_LASTING = 1.5  # how much more of a day's form lasts for the season than the filter says
_SURE = np.float32(1000)  # a merit that no skill reaches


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
    field: int | None = None  # starters in all: the medallists, then the best
    parent: "Race | None" = None  # with the same entrants, of whom the first `field` start
    depth: int = DEEPEST  # the places that are needed
    seeded: int = 0  # of the field, the places for the best. The rest go by earlier races
    qualifying: tuple[int, ...] = ()  # the points by place that those races give
    lay_offs: float = 0.0  # the sport's

    @property
    def title(self) -> str:
        return self.rules.title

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
            shift = self._selection(self.outlook, skill, paths, stream / "pick")
        lasting = np.minimum(self.outlook.shared * _LASTING, 0.95)
        outlook = self.outlook._replace(shared=lasting) if rules.points else self.outlook
        order = finishing_orders(outlook, stream, paths.width, self.depth, skill=skill, shift=shift)
        return Outcome(order, shift > -np.inf)

    def count(self, outcome: Outcome) -> list[Counts]:
        """How often each entrant reached each threshold, and started."""
        return [_reached(outcome, self), np.count_nonzero(outcome.figures, axis=1)]

    def _selection(
        self, outlook: Outlook, skill: Singles, paths: "Paths", stream: Stream
    ) -> Singles:
        """0 for those who start and minus infinity for the rest: the best who are available."""
        named, available = (self.entrants[name].to_numpy() for name in ("named", "available"))
        merit = skill * (outlook.spread * outlook.shared).astype(np.float32)[:, None]
        merit += (outlook.mean + 2 * _SURE * named).astype(np.float32)[:, None]
        athletes, draws = paths.members[self][:, 0], stream.uniform(*merit.shape)
        if self.rules.points:
            # Below _HABIT, an athlete's draw for the season stands in. Either way it is uniform.
            draws = np.where(
                draws < _HABIT, paths.habits[athletes], (draws - _HABIT) / (1 - _HABIT)
            )
        absent = draws >= available.astype(np.float32)[:, None]
        if self.rules.points:
            absent |= paths.laid_off(self)[athletes] & ~named[:, None]
        if self.field and paths.medal_races:
            sure = paths.earned((1, 1, 1))[athletes] > 0
            absent &= ~sure
            if self.seeded:
                sure |= _best(merit, absent, self._groups, self.seeded) == 0
                merit += paths.earned(self.qualifying)[athletes]
            merit += _SURE * sure
        return _best(merit, absent, self._groups, self.field or self.quota or len(skill))

    @cached_property
    def _groups(self) -> Counts:
        """The bounds of those who compete for places. No quota binds an athlete of no nation."""
        nation, personal = self.entrants["nation"], self.entrants["personal"]
        opens = ((nation != nation.shift()) | personal).fill_null(True)
        firsts = [0] if self.field else opens.arg_true()
        return np.array([*firsts, len(nation)], np.int64)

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
        tables = [race.entrants.with_columns(athlete=pl.col("members").list[0]) for race in races]
        listed = tables if carried is None else [*tables, carried]
        everyone = pl.concat(table.select("athlete", "nation") for table in listed).drop_nulls(key)
        members = pl.concat_list("athlete").list.head(int(self.by_points))
        self.entrants = everyone.unique(key, keep="last").sort(key).with_columns(members=members)
        self.places = list(range(1, min(DEEPEST, self.entrants.height) + 1))
        index = {name: row for row, name in enumerate(self.entrants[key])}
        # A spare last row takes NOBODY, and an athlete of no nation.
        self._rows = [np.array([index.get(n, len(index)) for n in [*t[key], None]]) for t in tables]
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
        order = np.empty((0, paths.width), np.int32)
        if self.by_points or paths.placings:
            lots = (paths.stream / self.title).uniform(*figures.shape[1:])
            order = np.argsort(-self._standing(figures) - lots, axis=0).astype(np.int32)
        return Outcome(order[:DEEPEST], figures)

    def count(self, outcome: Outcome) -> list[Counts]:
        """How often each entrant reached each threshold, had the lead or a share of it, and had
        each value of each figure.
        """
        standing, rows = self._standing(outcome.figures), np.arange(self.entrants.height)[:, None]
        values = (
            np.bincount((rows * span + figure).ravel(), minlength=len(rows) * span).reshape(
                -1, span
            )
            for figure, span in zip(outcome.figures, self._spans, strict=True)
        )
        first = (standing == standing.max(axis=0, initial=0)).sum(axis=1)
        return [_reached(outcome, self), first, *values]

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
        keys = figures[[3, 0, 1, 2] if self.by_points else slice(3)].astype(np.int64)
        return reduce(lambda major, minor: major * self._spans[0] + minor, keys)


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
        tables = (stage for stage in stages if isinstance(stage, Ranking) and not stage.by_points)
        self.medal_races = [r for table in tables for r in table.races if "team" not in r.entrants]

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
        self.medal_races, self._opening = simulation.medal_races, simulation.opening
        self.possible: Flags = np.ones(self.width, np.bool_)
        self.outcomes: dict[Stage, Outcome] = {}
        for stage in simulation.stages:
            self.outcomes[stage] = stage.play(self)

    def laid_off(self, race: Race) -> Flags:
        """Who is out for the rest of the season by the day of a race."""
        return self._fitness > np.exp(-race.lay_offs * (race.rules.date - self._opening).days)

    @cached_property
    def habits(self) -> Singles:
        return (self.stream / "habits").uniform(*self.skill.shape)

    @cached_property
    def _fitness(self) -> Singles:
        return (self.stream / "fitness").uniform(*self.skill.shape)

    def earned(self, scale: Sequence[int]) -> Singles:
        """Each athlete's points from the individual medal races so far."""
        points, each = np.zeros(self.skill.shape, np.float32), np.arange(self.width)
        for race in filter(self.outcomes.__contains__, self.medal_races):
            for place, holders in zip(race.places, self.outcomes[race].order, strict=True):
                if place <= len(scale):
                    worth = scale[place - 1] * (holders != NOBODY)
                    points[self.members[race][holders, 0], each] += worth
        return points

    @cached_property
    def slots(self) -> Keys:
        """The places of all the stages, one after another."""
        return np.vstack([k * STRIDE + each.order for k, each in enumerate(self.outcomes.values())])


def _reached(outcome: Outcome, stage: Stage) -> Counts:
    counts = place_counts(np.ascontiguousarray(outcome.order), stage.entrants.height)
    return counts @ (np.c_[stage.places[: len(outcome.order)]] <= list(THRESHOLDS.values()))


@kernel
def _award(order: Keys, places: Counts, rows: Counts, scale: Keys, figures: Keys) -> None:
    for k in range(min(len(places), len(order))):
        place = places[k] - 1
        points = scale[place] if place < len(scale) else 0
        for path in range(order.shape[1]):
            row = rows[order[k, path]]
            figures[3, row, path] += points
            if place < 3:
                figures[place, row, path] += 1


def _best(merit: Singles, absent: Flags, bounds: Counts, places: int) -> Singles:
    shift, ahead = np.empty_like(merit), np.empty(merit.shape[1], np.int32)
    _pick(merit, absent, bounds, places, ahead, shift)
    return shift


@kernel
def _pick(
    merit: Singles, absent: Flags, bounds: Counts, places: int, ahead: Keys, shift: Singles
) -> None:
    sims, out = merit.shape[1], np.float32(-np.inf)
    for i in range(len(merit)):
        for path in range(sims):
            merit[i, path] = out if absent[i, path] else merit[i, path]
    for group in range(len(bounds) - 1):
        rivals = range(bounds[group], bounds[group + 1])
        for i in rivals:
            ahead[:] = 0
            for j in rivals if len(rivals) > places else range(0):
                for path in range(sims):
                    level = (j < i) & (merit[j, path] == merit[i, path])
                    ahead[path] += np.int32((merit[j, path] > merit[i, path]) | level)
            for path in range(sims):
                picked = (ahead[path] < places) | (merit[i, path] > np.float32(1.5) * _SURE)
                shift[i, path] = 0 if picked & (merit[i, path] > out) else out
