"""Which athletes the results connect well enough to compare.

A series is a set of races with much the same field. Series that share three athletes are one
circuit. Ratings are relative to the rivals met, so those of two circuits are on different scales.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from formbook.data.races import INDIVIDUAL, STARTED
from formbook.errors import FormbookError, some_of

LINKS = 3  # athletes in common that join two series in a circuit
_MINGLED = 20  # athletes in common, from which a quarter of a field makes them one series
_RECENT = 8  # of an athlete's fields, how many are tried. It keeps open calendars quick
_ESTABLISHED = 3  # races. With fewer, ratings are still so uncertain that one link will do


@dataclass(eq=False)
class _Field:
    starts: Counter[str]  # by athlete
    races: list[int]


_Rule = Callable[[int, _Field, _Field], bool]
"""Whether two fields with so many athletes in common are joined."""


def _alike(shared: int, one: _Field, other: _Field) -> bool:
    share = shared / min(len(one.starts), len(other.starts))
    return share > (0.25 if shared >= _MINGLED else 0.5)


def _attached(shared: int, one: _Field, other: _Field) -> bool:
    return min(len(one.races), len(other.races)) < _ESTABLISHED or _alike(shared, one, other)


def _linked(shared: int, one: _Field, other: _Field) -> bool:
    return shared >= min(LINKS, len(one.starts) / 2, len(other.starts) / 2)


class Circuits:
    def __init__(self, results: pl.DataFrame, connected: Iterable[Collection[str]] = ()) -> None:
        """`connected` are sets that earlier results, such as a snapshot's, have joined."""
        self._results = results.filter(INDIVIDUAL, STARTED)
        races = self._results.group_by("race_id", maintain_order=True).agg("athlete").rows()
        fields = [_Field(Counter(names), [-1] * _ESTABLISHED) for names in connected]
        fields += [_Field(Counter(names), [race]) for race, names in races if len(names) > 1]
        series = _fields(_joined(_fields(_joined(fields, _alike)), _attached))
        self._series = {race: i for i, field in enumerate(series) for race in field.races}
        self._of = _joined(series, _linked)
        self.has_linked_series = len(_fields(self._of)) < len(series)

    def by_series(self) -> pl.DataFrame:
        """The results, with the number of each race's `series`."""
        series = pl.col("race_id").replace_strict(self._series, default=None)
        return self._results.with_columns(series=series).drop_nulls("series")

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

    def _home(self, athlete: str) -> _Field | None:
        return max(self._of.get(athlete, ()), key=lambda c: c.starts[athlete], default=None)


def _fields(of: dict[str, list[_Field]]) -> list[_Field]:
    fields = dict.fromkeys(field for own in of.values() for field in own)
    return sorted(fields, key=lambda field: -len(field.races))


def _joined(fields: Iterable[_Field], joins: _Rule) -> dict[str, list[_Field]]:
    """Each athlete's fields, once all that meet the rule are joined, the closest first."""
    of: dict[str, list[_Field]] = defaultdict(list)
    for field in fields:
        overlaps = Counter(other for name in field.starts for other in of[name][-_RECENT:])
        for name in field.starts:
            of[name].append(field)
        waiting = dict(reversed(overlaps.most_common()))
        gone: set[_Field] = set()
        while waiting:
            other = waiting.popitem()[0]
            if other is field or other in gone:
                continue
            shared = len(field.starts.keys() & other.starts.keys()) if gone else overlaps[other]
            if joins(shared, field, other):
                other, field = sorted((field, other), key=lambda each: len(each.starts))
                for name in other.starts:
                    of[name].remove(other)
                    if name not in field.starts:
                        waiting |= dict.fromkeys(of[name][-_RECENT:], 1)
                        of[name].append(field)
                field.starts.update(other.starts)
                field.races += other.races
                gone.add(other)
    return of
