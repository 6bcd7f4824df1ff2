"""Circuits: the sets of athletes whom results connect well enough to compare.

Ratings are relative to the rivals met, so those of two circuits are on different scales. One or
two athletes who race in both do not bring the scales together.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from formbook.data.races import INDIVIDUAL, STARTED
from formbook.errors import FormbookError, some_of

LINKS = 3  # athletes in common that join two circuits
_ESTABLISHED = 3  # races. With fewer, ratings are still so uncertain that one athlete will do


@dataclass(eq=False)
class _Circuit:
    starts: Counter[str]  # by athlete
    races: int

    def joins(self, other: "_Circuit", *, loosely: bool) -> bool:
        shared = len(self.starts.keys() & other.starts.keys())
        if loosely and min(self.races, other.races) < _ESTABLISHED:
            return shared > 0
        return shared >= min(LINKS, len(self.starts) / 2, len(other.starts) / 2)


class Circuits:
    def __init__(self, results: pl.DataFrame, connected: Iterable[Collection[str]] = ()) -> None:
        """`connected` are sets that earlier results, such as a snapshot's, have joined."""
        fields = results.filter(INDIVIDUAL, STARTED).group_by("race_id", maintain_order=True)
        found = [_Circuit(Counter(names), _ESTABLISHED) for names in connected]
        found += [
            _Circuit(Counter(names), 1)
            for names in fields.agg("athlete")["athlete"].to_list()
            if len(names) > 1
        ]
        self._of = _joined(found, loosely=False)
        self._of = _joined(self._all(), loosely=True)

    def numbers(self, athletes: Sequence[str]) -> list[int | None]:
        """The circuit that each races in most, counting from the largest. None with no result."""
        homes = [self._home(name) for name in athletes]
        order = [home for home, _ in Counter(homes).most_common() if home]
        numbers = {home: number for number, home in enumerate(order, 1)}
        return [numbers[home] if home else None for home in homes]

    def require_one(self, athletes: Iterable[str], where: str, mend: str) -> None:
        """Refuse a field whose athletes have no circuit in common. A newcomer fits any."""
        known = [name for name in dict.fromkeys(athletes) if self._of.get(name)]
        counts = Counter(circuit for name in known for circuit in self._of[name])
        for main, count in counts.most_common(1):
            if count < len(known):
                inside = [name for name in known if name in main.starts]
                outside = [name for name in known if name not in main.starts]
                links = sorted(main.starts.keys() & self._of[outside[0]][0].starts.keys())
                linked = f"are linked only by {some_of(links)}" if links else "have never met"
                raise FormbookError(
                    f"{where}: the results cannot compare {some_of(outside, 3)} with "
                    f"{some_of(inside, 3)}, as their fields {linked}. {mend}, or give results in "
                    f"which {LINKS} or more athletes race in both."
                )

    def _home(self, athlete: str) -> _Circuit | None:
        return max(self._of.get(athlete, ()), key=lambda c: c.starts[athlete], default=None)

    def _all(self) -> list[_Circuit]:
        circuits = dict.fromkeys(circuit for own in self._of.values() for circuit in own)
        return sorted(circuits, key=lambda circuit: -circuit.races)


def _joined(circuits: Iterable[_Circuit], *, loosely: bool) -> dict[str, list[_Circuit]]:
    """Each athlete's circuits, once all that share enough athletes are joined."""
    of: dict[str, list[_Circuit]] = defaultdict(list)
    for circuit in circuits:
        for name in circuit.starts:
            of[name].append(circuit)
        waiting = dict.fromkeys(other for name in circuit.starts for other in of[name])
        gone = set()
        while waiting:
            other = waiting.popitem()[0]
            if other is circuit or other in gone or not circuit.joins(other, loosely=loosely):
                continue
            other, circuit = sorted((circuit, other), key=lambda each: len(each.starts))
            for name in other.starts:
                of[name].remove(other)
                if name not in circuit.starts:
                    waiting |= dict.fromkeys(of[name])
                    of[name].append(circuit)
            circuit.starts.update(other.starts)
            circuit.races += other.races
            gone.add(other)
    return of
