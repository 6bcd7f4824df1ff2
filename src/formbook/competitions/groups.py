"""From the scores of a group stage to the seats of the bracket."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from formbook.arrays import Floats, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.facts import Facts, of
from formbook.competitions.offpitch import OffPitch, Supplied
from formbook.competitions.ranking import UNPLAYED, Ranking, Record, invert, pick, rivals
from formbook.competitions.tiebreaks import HEAD_TO_HEAD
from formbook.competitions.tournament import Tournament
from formbook.streams import Stream


class GroupStage:
    """All that is the same for every batch of paths."""

    def __init__(self, tournament: Tournament, facts: Facts) -> None:
        self.tournament, spec, index = tournament, tournament.spec, tournament.index
        matches = tournament.matches
        self.sides = np.array([(index[m.home], index[m.away]) for m in matches], np.intp)
        self.points = spec.group_stage.points.weights
        self.supplied = Supplied(tournament, facts)
        self.scores = np.full((len(matches), 2, 1), UNPLAYED, np.int16)
        for position, row in facts.group_results.items():
            match = matches[position]
            self.scores[position, :, 0] = of(row, match.home), of(row, match.away)
        self.played = self.scores[:, 0, 0] != UNPLAYED
        self.rivals = rivals(tournament.groups)
        self.first_seats = np.array([group[0] for group in tournament.groups for _ in group])
        self.best_rivals = rivals([range(len(tournament.groups))])

        self.allocation = None
        if spec.best and tournament.bracket.allocation:
            self.allocation = np.zeros((spec.best.count, 2 ** len(spec.groups)), np.int16)
            for qualified, filled in tournament.bracket.allocation.items():
                self.allocation[:, sum(1 << group for group in qualified)] = filled

    def standings(self, goals: Shorts, stream: Stream, shootouts: Floats | None) -> "Standings":
        """Rank drawn scores, with the real ones written over them."""
        goals[self.played] = self.scores[self.played]
        record = Record(len(self.first_seats), self.sides, goals, self.points)
        return Standings(self, record, OffPitch(self.supplied, record, stream, shootouts))


class Standings:
    """The groups, and the table of the best of the rest, on a batch of paths."""

    def __init__(self, stage: GroupStage, record: Record, offpitch: OffPitch) -> None:
        self.stage, self.record, self.offpitch = stage, record, offpitch
        self.paths = record.goals.shape[2]
        self.groups = Ranking(stage.rivals, (record.teams, self.paths))
        self.rules = tiebreaks.complete(stage.tournament.spec.group_stage.tiebreaks)

    def fill(self, seats: Shorts) -> None:
        """Seat every team by its group place, and the best of the rest after them."""
        best, bracket = self.stage.tournament.spec.best, self.stage.tournament.bracket
        self.groups.settle(self.rules, self.within_group)
        seats[: bracket.first_best] = self.order
        if best is None:
            return
        rank = self.best.settle(tiebreaks.complete(best.tiebreaks), self.across_groups)
        if self.stage.allocation is None:
            chosen = invert(rank)[: best.count]
        else:
            bits = (1 << np.arange(len(rank), dtype=np.uint16))[:, None]
            qualified = ((rank < best.count) * bits).sum(axis=0, dtype=np.uint16)
            chosen = self.stage.allocation.take(qualified, axis=1)
        seats[bracket.first_best : bracket.first_entrant] = pick(self.candidates, chosen)

    @cached_property
    def order(self) -> Shorts:
        """The team in each group place. This and all below need the groups to be settled."""
        return invert(self.groups.rank, self.stage.first_seats)

    @cached_property
    def candidates(self) -> Shorts:
        """Each group's team in the table of the best of the rest."""
        tournament = self.stage.tournament
        assert tournament.spec.best
        return self.order[
            [group[0] + tournament.spec.best.place - 1 for group in tournament.groups]
        ]

    @cached_property
    def best(self) -> Ranking:
        return Ranking(self.stage.best_rivals, self.candidates.shape)

    def across_groups(self, rule: str, ranking: Ranking) -> Shorts | None:
        if rule in tiebreaks.OVERALL:
            return pick(self.record.count(rule, self.comparable()), self.candidates)
        return self._off_pitch(rule, ranking, lambda figures: pick(figures, self.candidates))

    def comparable(self) -> Shorts | None:
        """Between groups of different sizes, leave out matches against the surplus last places."""
        tournament = self.stage.tournament
        sizes = set(map(len, tournament.groups))
        if len(sizes) == 1 or not (tournament.spec.best and tournament.spec.best.equalise):
            return None
        return self.groups.rank * (self.groups.rank >= min(sizes))

    def within_group(self, rule: str, ranking: Ranking) -> Shorts | None:
        if rule in tiebreaks.OVERALL:
            return self.record.count(rule)
        if rule in tiebreaks.MUTUAL:
            return self.record.count(rule.removeprefix(HEAD_TO_HEAD), ranking.mini_table)
        return self._off_pitch(rule, ranking, lambda figures: figures)

    def _off_pitch(
        self, rule: str, ranking: Ranking, rows: Callable[[Shorts], Shorts]
    ) -> Shorts | None:
        """A rule is passed over for level teams unless it has the figure of every one."""
        total = None
        for figures, known in self.offpitch.figures(rule, ranking):
            usable = rows(figures)
            if known is not None:
                unknown = rows(np.repeat(~known[:, None], self.paths, axis=1).astype(np.int16))
                usable = ranking.unless_any(usable, unknown)
            total = usable if total is None else np.where(total == 0, usable, total)
        return total
