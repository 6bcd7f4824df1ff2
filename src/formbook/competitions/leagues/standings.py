"""A league's table on a batch of paths: adjustments, the split, and its own tiebreak rules."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import count

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.leagues.format import FIRST_PHASE, IF_TWO, Split
from formbook.competitions.leagues.season import Season
from formbook.competitions.offpitch import ballots
from formbook.competitions.ranking import UNPLAYED, Ranking, Record, rivals
from formbook.competitions.tiebreaks import HEAD_TO_HEAD, Weights
from formbook.streams import Stream

HALF = "split"


class Standings:
    """The table after the round robins or, given that as `first`, after the split as well."""

    def __init__(
        self, season: Season, goals: Shorts, stream: Stream, first: "Standings | None" = None
    ) -> None:
        self.season, self.first, self._stream, self._draws = season, first, stream, count()
        clubs, rules = len(season.teams), season.rules
        stop = len(goals) if first else season.regular
        self.record = Record(clubs, season.sides[:stop], goals[:stop], rules.points.weights)
        self.ranking = Ranking(rivals([range(clubs)]), (clubs, goals.shape[2]))
        self.rules = tiebreaks.complete(rules.tiebreaks)

        self.points = self.record.count("points") + season.adjusted(before=self._split_day())
        if first and rules.split:
            self.rules = (HALF, *tiebreaks.complete(rules.split.tiebreaks or rules.tiebreaks))
            self.points += season.adjusted(since=self._split_day())
            if rules.split.halve_points:
                self.points -= first.points // 2

    def settle(self) -> Shorts:
        return self.ranking.settle(self.rules, self.figure)

    def figure(self, rule: str, ranking: Ranking) -> Shorts | None:
        split = self.season.rules.split
        if rule == "points":
            return self.points
        if rule in tiebreaks.OVERALL:
            return self.record.count(rule)
        if rule.startswith(HEAD_TO_HEAD):
            return self._mutual(rule, ranking)
        if rule == HALF and self.first and split:
            return (self.first.ranking.rank < split.top).astype(np.int16)
        if rule == FIRST_PHASE and self.first:
            return -self.first.ranking.rank
        if rule == tiebreaks.SUPPLIED_ORDER:
            return self._supplied(self.season.orders, ranking)
        if rule == tiebreaks.LOTS:
            return ballots(self._stream / bool(self.first) / next(self._draws), ranking.rank.shape)
        return None

    def _mutual(self, rule: str, ranking: Ranking) -> Shorts:
        among = ranking.mini_table
        figures = self.record.count(rule.removeprefix(HEAD_TO_HEAD).removesuffix(IF_TWO), among)
        if rule.endswith(IF_TWO):
            figures = figures * (ranking.level_with(rank=among) == 1)
        season = self.season
        if (
            season.rules.head_to_head_when_complete
            and figures.shape[1] == 1
            and not season.finished
        ):
            met = replace(self.record, points=Weights(1, 1, 1)).count("points", among)
            waiting = met < season.meetings * ranking.level_with(rank=among)
            figures = ranking.unless_any(figures, waiting.astype(np.int16), among)
        return figures

    def _supplied(self, orders: Sequence[Sequence[str]], ranking: Ranking) -> Shorts | None:
        total = None
        for order in orders if self.season.first_phase_over else ():
            figures, unnamed = np.zeros_like(ranking.rank), np.ones_like(ranking.rank)
            for position, team in enumerate(order):
                figures[self.season.index[team]], unnamed[self.season.index[team]] = -position, 0
            usable = ranking.unless_any(figures, unnamed)
            total = usable if total is None else total + usable
        return total

    def _split_day(self) -> date:
        return self.season.split_on or date.max


def final_standings(season: Season, goals: Shorts, stream: Stream) -> Standings:
    """Rank whole seasons. After a split, keep the drawn matches that its table calls for."""
    standings = Standings(season, goals, stream)
    rank = standings.settle()
    if not season.rules.split:
        return standings
    hosts = _hosts(season, season.rules.split)
    for k in season.remaining:
        if k >= season.regular:
            home, away = season.sides[k]
            played = hosts(home, away)[rank[home], rank[away]]
            np.putmask(goals[k], np.tile(~played, (2, 1)), UNPLAYED)
    standings = Standings(season, goals, stream, standings)
    standings.settle()
    return standings


def _hosts(season: Season, split: Split) -> Callable[[int, int], Flags]:
    """For two clubs, whether the first hosts the second, by their two places at the split.

    Without a listed fixture or a pattern, the club that has hosted less does, else the higher.
    """
    places = np.arange(len(season.teams))
    together = (places < split.top) == (places < split.top)[:, None]
    if split.meetings == 2:
        return lambda home, away: together
    pattern = places[:, None] < places
    if split.hosts:
        guests = [[guest - 1 for guest in listed] for listed in split.hosts]
        pattern = np.array(
            [[b % split.top in guests[a % split.top] for b in places] for a in places]
        )
    hosted = np.zeros(together.shape, int)
    np.add.at(hosted, tuple(season.sides[: season.regular].T), 0 if split.hosts else 1)
    for k in range(season.regular, len(season.matches)):
        hosted[tuple(season.sides[k])] -= 10 * (season.matches[k].row is not None)

    def hosts(home: int, away: int) -> Flags:
        owed = hosted[away, home] - hosted[home, away]
        return together & (pattern if owed == 0 else owed > 0)

    return hosts
