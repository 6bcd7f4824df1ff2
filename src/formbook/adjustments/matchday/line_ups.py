"""What a starting eleven is worth, from how it differs from the team's usual one.

A player's share is that of the team's earlier line-ups which he started, the latest counting most.
With shares w and log values v, an eleven has two measures:

    familiarity = Σ w over the eleven - Σ w² over everyone
    value       = Σ (v - the usual eleven's mean v) over the eleven, in standard deviations of v

Both are about zero for a usual eleven, which is the one that the ratings already describe.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats
from formbook.data.feeds.items import Eleven, StartingPlayer
from formbook.data.spellings import fold
from formbook.errors import nearest

HALF_LIFE = 3  # line-ups
LEAST = 3  # earlier line-ups, to know the usual eleven

# A lead in log rate for each unit of the measures, from benchmarks/accuracy_line_ups.py.
SHIPPED = np.array([0.028, 0.005])
_SD = np.array([0.015, 0.006])  # of a pool's own coefficients around those

_LONGEST_GAP = timedelta(240)
_MOST_MISSED = 3  # matches since the last known line-up
_FORGOTTEN = 0.002  # a share
_LEAST_SPREAD = 0.15  # of log values, so that equals do not magnify a small difference


class LineUpChange(NamedTuple):
    eleven: Eleven
    measures: tuple[float, float]
    left_out: list[str]  # regulars, who have a share of over a half
    new: list[str]


def changes(
    elevens: Iterable[Eleven],
    played: Mapping[str, Sequence[date]] = {},
    half_life: float = HALF_LIFE,
) -> Iterator[LineUpChange]:
    """Each eleven that has enough earlier ones. `played` has the days of teams' recent matches."""
    squads: dict[str, _Squad] = defaultdict(_Squad)
    for eleven in sorted(elevens, key=lambda each: each.news.day):
        team, day = eleven.news.team, eleven.news.day
        since = squads[team].last + timedelta(1)
        missed = sum(since < each < day for each in played.get(team, ()))
        if day - since > _LONGEST_GAP or missed > _MOST_MISSED:
            squads[team] = _Squad()
        squad = squads[team]
        players = squad.enter(eleven.starters)
        if squad.line_ups >= LEAST:
            yield squad.change(eleven, players)
        squad.field(players, day, 0.5 ** (1 / half_life))


def coefficients(gaps: Floats, expected: Floats, goals: Floats, prior: Floats = SHIPPED) -> Floats:
    """One Newton step of a Poisson regression, from the prior, on some played matches.

    `gaps` are the home side's measures less the away side's, and `expected` the goals forecast.
    """
    rates = expected * np.exp(np.outer(gaps @ prior, [1, -1]))
    information = (gaps.T * rates.sum(axis=1)) @ gaps + np.diag(_SD**-2.0)
    return np.asarray(prior + np.linalg.solve(information, gaps.T @ ((goals - rates) @ [1, -1])))


class _Squad:
    """One team's players, by number, as its line-ups so far show them."""

    def __init__(self) -> None:
        self.line_ups, self.last = 0, date.min
        self._names: list[str] = []
        self._known: dict[str, int] = {}  # by id, and by folded name
        self._identified: set[int] = set()
        self._shares: dict[int, float] = {}
        self._values: dict[int, float] = {}
        self._weight = 0.0

    def enter(self, starters: Sequence[StartingPlayer]) -> list[int]:
        """Find each starter among the players, and note his latest value."""
        found = [self._exactly(starter) for starter in starters]
        players: list[int] = []
        for starter, player in zip(starters, found, strict=True):
            if player is None or player in players:
                player = self._meant(starter, {*found, *players})
            if player == len(self._names):
                self._names.append(starter.name)
            self._known[_folded(starter.name)] = player
            if starter.id:
                self._known[f"#{starter.id}"] = player
                self._identified.add(player)
            if starter.value:
                self._values[player] = log(starter.value)
            players.append(player)
        return players

    def change(self, eleven: Eleven, players: Sequence[int]) -> LineUpChange:
        shares = self._shares
        familiarity = sum(shares.get(p, 0) for p in players) - sum(w * w for w in shares.values())
        left_out = [self._names[p] for p, w in shares.items() if w > 0.5 and p not in players]
        new = [self._names[p] for p in players if p not in shares]
        return LineUpChange(eleven, (familiarity, self._value(players)), left_out, new)

    def field(self, players: Sequence[int], day: date, kept: float) -> None:
        self._weight = kept * self._weight + 1
        latest = 1 / self._weight
        self._shares = {p: w * (1 - latest) for p, w in self._shares.items() if w > _FORGOTTEN}
        for player in players:
            self._shares[player] = self._shares.get(player, 0) + latest
        self.line_ups, self.last = self.line_ups + 1, day

    def _value(self, players: Sequence[int]) -> float:
        """A player with no value counts as a usual one."""
        usual = [(w, self._values[p]) for p, w in self._shares.items() if p in self._values]
        if (total := sum(w for w, _ in usual)) < len(players) / 2:
            return 0.0
        mean = sum(w * v for w, v in usual) / total
        variance = sum(w * (v - mean) ** 2 for w, v in usual) / total
        surplus = sum(self._values[p] - mean for p in players if p in self._values)
        return surplus / sqrt(variance + _LEAST_SPREAD**2)

    def _exactly(self, starter: StartingPlayer) -> int | None:
        if starter.id and f"#{starter.id}" in self._known:
            return self._known[f"#{starter.id}"]
        return self._known.get(_folded(starter.name))

    def _meant(self, starter: StartingPlayer, taken: set[int | None]) -> int:
        """The one recent player whose name this shortens or misspells, or else a new one."""
        apart = self._identified if starter.id else ()
        others = {self._names[p]: p for p in self._shares if p not in taken and p not in apart}
        alike = [
            name
            for name in others
            if _shortens(starter.name, name) or _shortens(name, starter.name)
        ]
        name = alike[0] if len(alike) == 1 else others and nearest(starter.name, others, 88)
        return others[name] if name else len(self._names)


_folded = lru_cache(maxsize=2**14)(fold)


def _shortens(short: str, full: str) -> bool:
    """Saka and B. Saka are Bukayo Saka."""
    words, parts = [*map(_folded, full.split())], [*map(_folded, short.split())]
    initials = {word[:1] for word in words}
    return parts[-1] in words and all(part in words or part in initials for part in parts)
