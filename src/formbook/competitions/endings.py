"""Every way that the groups in their last round can end, and what holds in all of them."""

import numpy as np

from formbook.arrays import Flags
from formbook.competitions.needs import (
    OUTCOMES,
    LastRound,
    Thirds,
    best_of_the_rest,
    last_rounds,
    places,
)
from formbook.competitions.progress import Progress
from formbook.competitions.proofs import Rest


class Endings:
    """`proofs` are by the outcomes of a last round, and `by_group` has those that can happen."""

    def __init__(self, progress: Progress, rounds: list[LastRound]) -> None:
        self.rounds, self.table = rounds, rounds[0].table
        self.proofs = {outcomes: places(progress, rounds, outcomes) for outcomes in OUTCOMES}
        playing = {match.group for match in self.table.matches if not match.locked}
        groups = self.table.stage.groups
        self.by_group = {name: [self.proofs[0, 0]] for name in groups if name not in playing}
        for last in rounds:
            self.by_group[last.group] = [self.proofs[e] for e in OUTCOMES if is_possible(last, e)]
        self._ranking = best_of_the_rest(progress.competition, self.table.stage)
        self.thirds = Thirds(progress, self.table, self.by_group) if self._ranking else None

    @classmethod
    def of(cls, progress: Progress) -> "Endings | None":
        rounds = list(last_rounds(progress))
        return cls(progress, rounds) if rounds else None

    def narrowed(self, open_: Flags) -> Flags:
        """The open places, as (places, teams), less those that no ending leaves."""
        assert self.table.groups
        open_ = open_.copy()
        for name, proofs in self.by_group.items():
            rows, teams = self.table.stage.groups[name], self.table.groups[name]
            place = np.arange(1, len(rows) + 1)[:, None]
            within = [(p.best[teams] <= place) & (place <= p.worst[teams]) for p in proofs]
            open_[np.ix_(rows, teams)] &= np.any(within, axis=0)
        return open_

    def rest(self) -> Rest | None:
        """The teams whose fate is known, should they have to be among the best of the rest."""
        if not (self.thirds and self._ranking and self.table.groups):
            return None
        rest = Rest(self._ranking, [], [])
        for name, proofs in self.by_group.items():
            for team in self.table.groups[name]:
                ranked = (p for p in proofs if p.best[team] <= self.thirds.place <= p.worst[team])
                fates = {self.thirds.fate(team, proof) for proof in ranked}
                if fates in ({"through"}, {"out"}):
                    (rest.through if "through" in fates else rest.out).append(team)
        return rest


def is_possible(last: LastRound, outcomes: tuple[int, int]) -> bool:
    """A lone match is counted as if a second always ended in a home win."""
    given = (last.table.matches[position].given for position in last.matches)
    return not any(outcomes[len(last.matches) :]) and all(
        condition is None or condition.live or condition.lead == 1 - outcome
        for condition, outcome in zip(given, outcomes, strict=False)
    )
