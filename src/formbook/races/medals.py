"""Playing a championship many times: who is picked, who wins, and how the medals add up.

Each athlete has one draw of skill for the whole championship. Selectors see it, so does every
race, and a pursuit starts in the order of the sprint that was just simulated.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from formbook.arrays import Counts, Flags, Singles
from formbook.competitions.batches import Batch, Sums
from formbook.compiled import kernel
from formbook.races.model import Outlook, head_start
from formbook.races.simulation import (
    DEEPEST,
    NOBODY,
    Keys,
    finishing_orders,
    normals,
    place_counts,
    within_thresholds,
)
from formbook.streams import Stream

MEDALS = ("gold", "silver", "bronze")
_SURE = np.float32(1000)  # a merit that no skill reaches


@dataclass(frozen=True)
class Contest:
    """An event that is still to come. Its entrants are grouped by nation."""

    key: str  # names its random numbers, so that no other event can change them
    entrants: pl.DataFrame  # `nation`, `members`, `available` and `named`
    outlook: Outlook
    quota: int | None = None  # starters for each nation
    field: int | None = None  # starters in all: the medallists, then the best
    follows: int | None = None  # the contest, with the same entrants, whose first `field` start


@dataclass
class MedalTally(Sums):
    reached: Counts  # the entrants of all contests: starts, then each threshold
    medals: Counts  # (nation, gold, silver, bronze or all, how many)
    first: Counts  # by nation: how often it leads the table; nations that are level all do


class MedalSimulation:
    def __init__(self, contests: list[Contest], won: pl.DataFrame) -> None:
        """`won` has the `nation`, `place` and `members` of each medal already won."""
        self._contests = contests
        everyone = [won, *(contest.entrants for contest in contests)]
        self.nations = sorted({n for table in everyone for n in table["nation"].drop_nulls()})
        names = sorted(
            {name for table in everyone for names in table["members"].to_list() for name in names}
        )
        index = {name: i for i, name in enumerate(names)}
        self._members = [
            np.array([[index[name] for name in team] for team in table["members"].to_list()])
            for table in everyone[1:]
        ]
        self._nation = [self._nation_index(table) for table in everyone[1:]]
        self._won = np.zeros((3, len(self.nations) + 1), np.int64)
        np.add.at(self._won, (won["place"].to_numpy() - 1, self._nation_index(won)[:-1]), 1)
        self._medallists = np.zeros(len(names), np.bool_)
        self._medallists[[index[m[0]] for m in won["members"].to_list() if len(m) == 1]] = True

    def tally(self, batch: Batch) -> MedalTally:
        stream, sims, _ = batch
        skill = normals(stream / "skill", len(self._medallists), sims)
        medallists = np.repeat(self._medallists[:, None], sims, axis=1)
        medals = np.repeat(self._won[..., None], sims, axis=2)
        orders: list[Keys] = []
        reached, paths = [np.zeros((0, 6), np.int64)], np.arange(sims)
        for number, contest in enumerate(self._contests):
            members, nation = self._members[number], self._nation[number]
            own = skill[members[:, 0]]
            if members.shape[1] > 1:
                own = skill[members].sum(axis=1) / np.float32(np.sqrt(members.shape[1]))
            if contest.follows is None:
                sure = medallists[members[:, 0]] if contest.field else None
                shift = _selection(contest, nation[:-1], own, sure, stream / contest.key / "pick")
            else:
                shift = _head_starts(contest, orders[contest.follows])
            later = (other.field or 0 for other in self._contests if other.follows == number)
            order = finishing_orders(
                contest.outlook,
                stream / contest.key,
                sims,
                max([DEEPEST, *later]),
                skill=own,
                shift=shift,
            )
            orders.append(order)
            counts = within_thresholds(place_counts(order[:DEEPEST], len(own)))
            reached.append(np.column_stack([np.count_nonzero(shift > -np.inf, axis=1), counts]))
            for place, holder in enumerate(order[:3]):
                medals[place, nation[holder], paths] += 1
                if members.shape[1] == 1:
                    medallists[members[holder, 0], paths] |= holder != NOBODY
        return MedalTally(np.concatenate(reached), *self._table(medals[:, :-1]))

    def _table(self, medals: Counts) -> tuple[Counts, Counts]:
        most = 3 * len(self._contests) + int(self._won.sum()) + 1
        by_kind = np.concatenate([medals, medals.sum(axis=0)[None]]).swapaxes(0, 1)
        cells = np.arange(4 * len(self.nations)).reshape(-1, 4, 1) * most + by_kind
        spread = np.bincount(cells.ravel(), minlength=4 * len(self.nations) * most)
        standing = (medals[0] * most + medals[1]) * most + medals[2]
        first = standing == standing.max(axis=0, initial=0)
        return spread.reshape(-1, 4, most), first.sum(axis=1)

    def _nation_index(self, table: pl.DataFrame) -> Counts:
        """With a last entry for NOBODY. That, and an athlete of no nation, count in a spare row."""
        index = {nation: i for i, nation in enumerate(self.nations)}
        return np.array([index.get(nation, len(index)) for nation in [*table["nation"], None]])


def _selection(
    contest: Contest, nation: Counts, skill: Singles, sure: Flags | None, stream: Stream
) -> Singles:
    """0 for those who start and minus infinity for the rest: the best who are available."""
    outlook, size = contest.outlook, len(skill)
    named = contest.entrants["named"].to_numpy()
    merit = skill * (outlook.spread * outlook.shared).astype(np.float32)[:, None]
    merit += (outlook.mean + 2 * _SURE * named).astype(np.float32)[:, None]
    available = contest.entrants["available"].to_numpy().astype(np.float32)[:, None]
    absent = stream.uniform(*merit.shape) >= available
    if sure is not None:
        merit += _SURE * sure
        absent &= ~sure
    # No quota binds athletes of no nation, so each is a group of one.
    alone = contest.entrants["nation"].is_null().to_numpy()
    groups = (
        np.zeros(size, np.int64) if contest.field else np.where(alone, -2 - np.arange(size), nation)
    )
    bounds = np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
    return _best(merit, absent, bounds, contest.field or contest.quota or size)


@kernel
def _best(merit: Singles, absent: Flags, bounds: Counts, places: int) -> Singles:
    sims, out = merit.shape[1], np.float32(-np.inf)
    shift, ahead = np.empty_like(merit), np.empty(sims, np.int32)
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
    return shift


def _head_starts(contest: Contest, order: Keys) -> Singles:
    """The first of the earlier race start, each with what that place is worth."""
    order = order[: contest.field]
    shift = np.full((contest.entrants.height + 1, order.shape[1]), -np.inf, np.float32)
    worth = contest.outlook.carry * head_start(np.arange(1.0, len(order) + 1), len(order))
    shift[order, np.arange(order.shape[1])] = worth[:, None]
    return shift[:-1]
