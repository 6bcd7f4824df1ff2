"""Choosing line-ups, by trying every order of a shortlist.

Where worth is a sum over legs, the best few for each leg are enough: of the best L for one of L
legs, the other legs can take at most L - 1.
"""

from collections.abc import Collection

import numpy as np

from formbook.arrays import Floats
from formbook.races.teams.scoring import Picks, Scoring, summed

PODIUM = 3
_NAMED = 1e3  # more than any merit, so that a named starter is always picked
_MAX_ORDERS = 70_000  # 16 candidates for each of four legs


class Selector:
    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        index: dict[str, int] = {}
        self._who = [
            np.array([index.setdefault(name, len(index)) for name in leg["athlete"].to_list()])
            for leg in scoring.legs
        ]
        self._named = [_NAMED * leg["named"].to_numpy() for leg in scoring.legs]
        self._squads: dict[str, list[list[int]]] = {}
        for number, leg in enumerate(scoring.legs):
            for row, nation in enumerate(leg["nation"].to_list()):
                if nation is not None:
                    self._squads.setdefault(nation, [[] for _ in scoring.legs])[number].append(row)

    def everyone(self, teams: int) -> dict[tuple[str, int], Picks]:
        """By nation and team number, the line-ups with the most merit for the podium."""
        merits, chosen = self._ranked(PODIUM), {}
        for nation in sorted(self._squads):
            taken: list[int] = []
            for number in range(1, teams + 1) if all(self._squads[nation]) else ():
                if len(orders := self._orders(nation, merits, len(merits), taken)):
                    chosen[nation, number] = best = _best(orders, summed(merits, orders))
                    taken += [who[row] for who, row in zip(self._who, best, strict=True)]
        return chosen

    def best(self, nation: str, rivals: Picks, goal: int) -> Picks:
        """The line-up of greatest worth, for a nation that has one."""
        legs = len(self._who)
        depth = max(int(_MAX_ORDERS ** (1 / legs)), legs)
        orders = self._orders(nation, self._ranked(goal), depth)
        named = summed(self._named, orders)
        orders = orders[named == named.max()]
        return _best(orders, self.scoring.worth(orders, rivals, goal))

    def _ranked(self, goal: int) -> list[Floats]:
        return [m + named for m, named in zip(self.scoring.merits(goal), self._named, strict=True)]

    def _orders(
        self, nation: str, merits: list[Floats], depth: int, taken: Collection[int] = ()
    ) -> Picks:
        """Every line-up of different athletes from the best `depth` for each leg."""
        orders, used = np.zeros((2, 1, 0), np.int64)
        for squad, merit, who in zip(self._squads[nation], merits, self._who, strict=True):
            free = np.array([row for row in squad if who[row] not in taken], np.int64)
            rows = free[np.argsort(-merit[free], kind="stable")[:depth]]
            kept, added = np.nonzero((used[:, :, None] != who[rows]).all(axis=1))
            orders = np.column_stack([orders[kept], rows[added]])
            used = np.column_stack([used[kept], who[rows[added]]])
        return orders


def _best(orders: Picks, worth: Floats) -> Picks:
    """Of orders that differ only by rounding, the first: it sends the best athlete out first."""
    return orders[np.argmax(worth >= worth.max() - 1e-12 * abs(worth.max()))]
