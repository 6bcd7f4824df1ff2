"""The order in which a season's remaining matches are played, and the table along the way."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from formbook.adjustments.leagues.playouts import RunIn, cuts_of
from formbook.arrays import Indices, Shorts
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.standings import final_standings
from formbook.competitions.ranking import UNPLAYED, Record
from formbook.competitions.schedule import round_robin
from formbook.streams import Stream

NEVER = -1

_OUT_OF_REACH = 2**13  # points that keep the top half of a split above the other


class Plan(NamedTuple):
    turns: Shorts  # (remaining matches, paths): when each is played, or NEVER
    carried: Shorts  # (clubs, paths): what a split adds to the points


def run_in(season: Season, positions: Indices, waits: Shorts, goals: Shorts, day: date) -> RunIn:
    """The matches at these positions, and the table of `goals` with the adjustments by `day`."""
    clubs, weights = len(season.teams), season.rules.points.weights
    won = Record(clubs, season.sides, goals, weights).count("points")
    return RunIn(
        season.sides[positions],
        waits,
        won + season.adjusted(before=day + timedelta(1)),
        np.array(weights[:3], np.int16),
        cuts_of(season.zones.values(), clubs),
    )


class Timetable:
    """A turn is a match day. After a split, undated matches fall into rounds by the clubs' places.

    `stakes_from` is the first turn on which every match to come is known: the split's, or 0.
    """

    def __init__(self, season: Season) -> None:
        self._season, self.positions = season, np.array(season.remaining, np.intp)
        self.after_split = self.positions >= season.regular
        estimated = np.array([season.matches[k].estimated for k in season.remaining], bool)
        self._by_place = self.after_split & estimated
        days = season.fixtures(season.remaining)["date"].to_list() if season.remaining else []
        keys = list(zip(self.after_split.tolist(), self._by_place.tolist(), days, strict=True))
        turns = {key: turn for turn, key in enumerate(sorted(set(keys)))}
        self.turns = np.array([turns[key] for key in keys], np.int16)
        self._rounds = _rounds_by_place(season)
        self.days: list[date] = [day for *_, day in turns]
        self.days += self.days[-1:] * int(self._rounds.max() * self._by_place.any())
        # The share of paths that play each match: after a split, only some pairs meet.
        to_come = season.total - season.played - (~self.after_split).sum()
        self.shares = np.where(self.after_split, to_come / max(self.after_split.sum(), 1), 1)
        self.stakes_from = sum(not late for late, *_ in turns) if season.rules.split else 0

    def opening(self, paths: int) -> Plan:
        """The round robins alone."""
        turns = np.where(self.after_split, np.int16(NEVER), self.turns)
        carried = np.zeros((len(self._season.teams), paths), np.int16)
        return Plan(np.repeat(turns[:, None], paths, axis=1), carried)

    def closing(self, goals: Shorts, stream: Stream) -> Plan:
        """The plan from `stakes_from` on, given all goals before it. The stream draws the lots."""
        season, split = self._season, self._season.rules.split
        if not split:
            return self.opening(goals.shape[2])
        trial = goals.copy()
        trial[self.positions[self.after_split]] = 0
        first = final_standings(season, trial, stream).first
        assert first
        rank = first.ranking.rank
        home, away = rank[season.sides[self.positions].T]
        turns = self.turns[:, None] + self._rounds[home, away] * self._by_place[:, None]
        turns[trial[self.positions, 0] == UNPLAYED] = NEVER
        carried = _OUT_OF_REACH * (rank < split.top) - first.points // 2 * split.halve_points
        return Plan(turns, carried.astype(np.int16))

    def today(self, stream: Stream, asked: int | None = None) -> RunIn | None:
        """The real run-in. A match is in hand if it is the next for both its clubs.

        So is the one at row `asked`, if nobody knows its date.
        """
        season = self._season
        if self.stakes_from or not self.days:
            return None
        plan, sides = self.closing(season.scores, stream), season.sides[self.positions]
        open_ = plan.turns[:, 0] != NEVER
        soonest = np.full(len(season.teams), len(self.days))
        np.minimum.at(soonest, sides[open_], plan.turns[open_])
        waits = np.where(open_, plan.turns[:, 0] - soonest[sides].min(axis=1), NEVER)
        if asked is not None and open_[asked] and season.matches[self.positions[asked]].estimated:
            waits[asked] = 0
        left = run_in(
            season, self.positions, waits[:, None].astype(np.int16), season.scores, season.last_day
        )
        return left._replace(points=left.points + plan.carried)


def _rounds_by_place(season: Season) -> Shorts:
    """The round after a split in which the clubs in two places meet."""
    clubs, split = len(season.teams), season.rules.split
    rounds, meetings = np.zeros((clubs, clubs), np.int16), split.meetings if split else 1
    for half in (range(split.top), range(split.top, clubs)) if split else ():
        for k, (home, away) in enumerate(round_robin([str(place) for place in half], meetings)):
            rounds[int(home), int(away)] = k // (len(half) // 2)
    return rounds + rounds.T if meetings == 1 else rounds
