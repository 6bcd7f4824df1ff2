"""A competition on a batch of paths: who holds each slot, stage after stage."""

from typing import TYPE_CHECKING

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions.batches import PATHS
from formbook.competitions.ranking import pick, spread
from formbook.competitions.slots import EMPTY
from formbook.competitions.stages.knockout import Knockout
from formbook.competitions.stages.standings import Standings
from formbook.competitions.stages.table import Table
from formbook.competitions.stages.tie_scores import play_round
from formbook.competitions.strengths import Ratings
from formbook.streams import Stream

if TYPE_CHECKING:
    from formbook.competitions.progress import Progress

_UNSEEDED = 2**14


class Paths:
    """`goals` are those of all the tables' matches, and `ratings` play the knockouts.

    Without them, only what the real results decide is filled, and the paths differ only in lots,
    draws and cards that are not known. A real table has no such `stand_ins` but lots.
    """

    def __init__(
        self,
        progress: "Progress",
        stream: Stream,
        goals: Shorts | None = None,
        ratings: Ratings | None = None,
        width: int = PATHS,
        stand_ins: bool = True,
    ) -> None:
        self.progress, self.stream, self.goals, self.ratings = progress, stream, goals, ratings
        self.width, self.stand_ins, teams = width, stand_ins, len(progress.competition.teams)
        self.slots = np.full((progress.competition.size, width), EMPTY, np.int16)
        self.slots[:teams] = np.arange(teams)[:, None]
        self.possible: Flags = np.ones(width, np.bool_)  # those that agree with the real results
        self.standings: dict[str, Standings] = {}
        self.sides: dict[str, Shorts] = {}  # by round, as (ties, 2, paths) with the host first

    def play(self, stage: Table | Knockout) -> None:
        if isinstance(stage, Knockout):
            play_round(stage, self.progress.ties[stage.key], self)
        elif self.goals is not None or self.progress.tables[stage.key].finished:
            standings = self.table(stage)
            standings.ranking.settle(standings.rules, standings.figure)
            standings.fill()

    def table(self, stage: Table) -> Standings:
        """A table that is yet to be put in order."""
        table = self.progress.tables[stage.key]
        if self.goals is None:
            goals = np.repeat(table.scores, self.width, axis=2)
        else:
            goals = self.goals[table.first : table.first + len(table.matches)]
        self.standings[stage.key] = Standings(table, goals, self)
        return self.standings[stage.key]

    def release(self) -> None:
        """Free the tables' arrays now. They form cycles, which would wait for the collector."""
        for standings in self.standings.values():
            vars(standings).clear()
        self.standings.clear()

    def seeding(self, stage: Knockout) -> Shorts:
        """As (teams, paths), smaller for the higher side: its place in a table, or its tier."""
        competition, spec = self.progress.competition, self.progress.competition.spec
        seeds = np.full((len(competition.teams) + 1, 1), _UNSEEDED)
        for depth, tier in enumerate(spec.tiers or [[team] for team in spec.seeding]):
            seeds[[competition.index[team] for team in tier]] = depth
        places = np.array(list(stage.seeds.values()), np.int16).reshape(-1, 1)
        return spread(places, self.slots[list(stage.seeds)], seeds)

    def level_on_points(self, stage: Knockout) -> Flags:
        """As (ties, paths): where a tie that decides a level place is played. Any other is."""
        if not (stage.rules.if_level and stage.table and stage.table.key in self.standings):
            return np.ones((len(stage.pairings), self.width), np.bool_)
        points = self.standings[stage.table.key].points
        sides = ([tie.sides[k] for tie in stage.pairings] for k in (0, 1))
        return np.equal(*(pick(points, np.maximum(self.slots[slots], 0)) for slots in sides))
