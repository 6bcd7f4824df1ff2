"""A table on a batch of paths: its teams, its points, and the figure of each tiebreak rule."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.ranking import UNPLAYED, Ranking, Record, invert, pick, spread
from formbook.competitions.stages.fair_play import FairPlay
from formbook.competitions.stages.table_matches import TableMatches
from formbook.competitions.tiebreaks import HEAD_TO_HEAD, IF_TWO, OPPONENTS, Weights

if TYPE_CHECKING:
    from formbook.competitions.paths import Paths


class Standings:
    """Scores and points are by team. The ranking is by row, and `teams` says who is in each."""

    def __init__(self, table: TableMatches, goals: Shorts, paths: "Paths") -> None:
        self.table, self.stage, self.paths = table, table.stage, paths
        self._count = len(table.index)
        self.earlier = [paths.standings[stage.key] for stage in self.stage.carried]
        self.teams = self._entrants()
        if table.groups is None and len(goals):
            self._keep_called_for(goals)
        weights = self.stage.rules.points.weights
        carried = tuple(map(self._carried, self.earlier))
        self.record = Record(self._count, table.sides, goals, weights, carried)
        self.ranking = Ranking(self.stage.rivals, (len(self.stage.places), paths.width))
        self.rules = tiebreaks.complete(self.stage.rules.tiebreaks)
        self.fair_play = FairPlay(self)

    @cached_property
    def group(self) -> Shorts:
        """Each team's group. A team that is in none has a number of its own."""
        return self.by_team(self.stage.group_of[:, None])

    @cached_property
    def dropped(self) -> Shorts | int:
        """The points that halving took away."""
        if not self.stage.halving.any():
            return 0
        halving = self.by_team(self.stage.halving[:, None]).clip(0)
        return np.where(halving, (self._brought + halving - 1) // 2, 0)

    @cached_property
    def points(self) -> Shorts:
        """Won here, carried in, and awarded or deducted."""
        points = self.record.count("points")
        for earlier in self.earlier if self.stage.rules.carry != "among" else ():
            points = points + (earlier.points - earlier.record.count("points"))
        if (adjusted := self.paths.progress.adjusted(self.stage)) is not None:
            points = points + adjusted
        return points - self.dropped if self.earlier else points

    def figure(self, rule: str, ranking: Ranking) -> Shorts | None:
        """Every row's figure under a rule, of which more is better."""
        if rule == "points":
            return self.by_row(self.points)
        if rule in tiebreaks.OVERALL:
            return self.by_row(self.record.count(rule))
        if rule == tiebreaks.IN_GROUP:
            return self.by_row(self.record.count("points", self.group))
        if rule.startswith(HEAD_TO_HEAD):
            return self._head_to_head(rule, ranking)
        if rule in tiebreaks.OF_OPPONENTS:
            own = rule.removeprefix(OPPONENTS)
            figures = self.points if own == "points" else self.record.count(own)
            return self.by_row(self.record.of_opponents(figures))
        if rule == tiebreaks.FIRST_PHASE and self.earlier:
            return -self.by_row(self.earlier[-1].by_team(self.earlier[-1].ranking.rank))
        if rule == tiebreaks.UNROUNDED and self.earlier:
            return self.by_row(2 * self.dropped - self._brought) * self.stage.halving[:, None].clip(
                0, 1
            )
        return self.fair_play.figure(rule, ranking)

    def fill(self) -> None:
        """Give the ranked teams their slots."""
        stage, slots = self.stage, self.paths.slots
        order = invert(self.ranking.rank, stage.first_rows)
        slots[stage.places.start : stage.places.stop] = self._in_rows(order)
        if stage.mirror and (other := self.paths.standings.get(stage.mirror.key)):
            places = len(stage.best) - 1 - other.ranking.rank
            slots[list(stage.best)] = self._in_rows(pick(order, places))
        if stage.allocation:
            bits = (1 << np.arange(len(order), dtype=np.uint16))[:, None]
            through = ((self.ranking.rank < len(stage.best)) * bits).sum(axis=0, dtype=np.uint16)
            slots[list(stage.best)] = self._in_rows(stage.allocated.take(through, axis=1))

    def by_row(self, figures: Shorts) -> Shorts:
        return figures if self.teams is None else pick(figures, self.teams)

    def by_team(self, figures: NDArray[Any]) -> Shorts:
        """The reverse of `by_row`. A team that is not here has a negative number of its own."""
        if self.teams is None:
            shape = (self._count, self.paths.width)
            return np.ascontiguousarray(np.broadcast_to(figures, shape), np.int16)
        return spread(figures, self.teams, -1 - np.arange(self._count)[:, None])

    def _in_rows(self, rows: Shorts) -> Shorts:
        return rows if self.teams is None else pick(self.teams, rows)

    @cached_property
    def _brought(self) -> Shorts:
        return np.sum([earlier.points for earlier in self.earlier], axis=0, dtype=np.int16)

    def _entrants(self) -> Shorts | None:
        """As (rows, paths), or None where row k is team k."""
        stage, paths, groups = self.stage, self.paths, self.table.groups
        if not stage.rules.pots and stage.entering == tuple(range(self._count)):
            return None
        teams = paths.slots[list(stage.entering)]
        if groups is not None:
            real = np.concatenate(list(groups.values())).astype(np.int16)[:, None]
            drawn = [slice(None)] if stage.rules.pots else stage.groups.values()
            for rows in drawn:
                same = np.sort(teams[rows], axis=0) == np.sort(real[rows], axis=0)
                paths.possible &= same.all(axis=0)
            return np.repeat(real, paths.width, axis=1)
        if not stage.rules.pots:
            return teams
        # Shuffle each pot, and deal the teams round the groups in turn.
        balls = (paths.stream / stage.key / "draw").uniform(*teams.shape) + stage.pot_of[:, None]
        dealt = np.take_along_axis(teams, balls.argsort(axis=0), axis=0)
        return dealt[np.arange(len(teams)).reshape(-1, len(stage.groups)).T.ravel()]

    def _keep_called_for(self, goals: Shorts) -> None:
        """Leave out, on each path, the possible matches that its groups do not call for."""
        stage, (home, away), flexible = self.stage, self.table.sides.T, self.table.by_place
        played = self.group[home] == self.group[away]
        if flexible.any():
            place = self.by_team((np.arange(len(stage.places)) - stage.first_rows)[:, None]).clip(0)
            played[flexible] &= stage.hosts[place[home[flexible]], place[away[flexible]]]
        np.copyto(goals, UNPLAYED, where=~played[:, None])

    def _carried(self, earlier: "Standings") -> Record:
        """An earlier table's record, less the matches that do not count here."""
        if self.stage.rules.carry == "among":
            return replace(earlier.record, among=self.group)
        if surplus := self.stage.surplus_from(earlier.stage):
            rank = earlier.ranking.rank
            return replace(earlier.record, among=earlier.by_team(rank * (rank >= surplus)))
        return earlier.record

    def _head_to_head(self, rule: str, ranking: Ranking) -> Shorts:
        level = ranking.mini_table
        among = self.by_team(level + self.stage.first_rows[:, None].astype(np.int16))
        own = rule.removeprefix(HEAD_TO_HEAD).removesuffix(IF_TWO)
        figures = self.by_row(self.record.count(own, among))
        if rule.endswith(IF_TWO):
            figures = figures * (ranking.level_with(rank=level) == 1)
        rules = self.stage.rules
        if (
            rules.head_to_head_when_complete
            and self.paths.goals is None
            and not self.table.finished
        ):
            met = self.by_row(self.record.weighted(Weights(1, 1, 1), among))
            meetings = max(each.rules.meetings for each in (self.stage, *self.stage.carried))
            waiting = met < meetings * ranking.level_with(rank=level)
            figures = ranking.unless_any(figures, waiting.astype(np.int16), level)
        return figures
