"""The order in which a season's remaining matches are played, and the table along the way."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from formbook.arrays import Indices, Shorts
from formbook.competitions.paths import Paths
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import UNPLAYED, Record
from formbook.competitions.schedule import round_robin
from formbook.competitions.stages.table import Table
from formbook.methods.leagues.playouts import RunIn, cuts_of
from formbook.streams import Stream

NEVER = -1

_OUT_OF_REACH = 2**14  # points, shared out to keep each part of a split above the next


class PlayingOrder(NamedTuple):
    turns: Shorts  # (unlocked matches, paths): when each is played, or NEVER
    carried: Shorts  # (clubs, paths): what a split adds to the points


def run_in(
    progress: Progress, positions: Indices, waits: Shorts, goals: Shorts, day: date
) -> RunIn:
    """The matches at these positions, and the table of `goals` with the adjustments by `day`."""
    competition = progress.competition
    clubs, weights = len(competition.teams), competition.tables[0].rules.points.weights
    won = Record(clubs, progress.sides[: len(goals)], goals, weights).count("points")
    adjusted = progress.adjusted(before=day + timedelta(1))
    return RunIn(
        progress.sides[positions],
        waits,
        won if adjusted is None else won + adjusted,
        np.array(weights[:3], np.int16),
        cuts_of(competition.zones.values(), clubs),
    )


class Timetable:
    """A turn is a match day. Until a split is known, the clubs' places give its rounds.

    `stakes_from` is the first turn on which every match to come is known: the split's, or 0.
    """

    def __init__(self, progress: Progress) -> None:
        assert progress.competition.main
        self._progress, self._main = progress, progress.competition.main
        self.positions, resumes = progress.unlocked, progress.resumes
        self._matches = matches = [progress.matches[k] for k in self.positions]
        self._open = np.array([not match.certain for match in matches], bool)
        keys = [(not m.certain, max(m.day or resumes, resumes)) for m in matches]
        turns = {key: turn for turn, key in enumerate(sorted(set(keys)))}
        self.turns = np.array([turns[key] for key in keys], np.int16)
        self._rounds = _rounds_by_place(self._main)
        self.days: list[date] = [day for _, day in turns]
        self.days += self.days[-1:] * int(self._rounds.max() * self._open.any())
        # The share of paths that play each match: after a split, only some pairs meet.
        self.shares = np.where(self._open, self._main.match_count / max(self._open.sum(), 1), 1)
        self.stakes_from = sum(not late for late, _ in turns) if self._open.any() else 0

    def opening(self, paths: int) -> PlayingOrder:
        """The matches that are certain, alone."""
        turns = np.where(self._open, np.int16(NEVER), self.turns)
        carried = np.zeros((len(self._progress.competition.teams), paths), np.int16)
        return PlayingOrder(np.repeat(turns[:, None], paths, axis=1), carried)

    def closing(self, goals: Shorts, stream: Stream) -> PlayingOrder:
        """The plan from `stakes_from` on, given all goals before it. The stream draws the lots."""
        progress, main, width = self._progress, self._main, goals.shape[2]
        if not main.carried:
            return self.opening(width)
        trial = goals.copy()
        trial[self.positions[self._open]] = 0
        paths = Paths(progress, stream, trial, width=width, stand_ins=width > 1)
        paths.play(main.carried[0])
        split, first = paths.table(main), paths.standings[main.carried[0].key]
        home, away = first.by_team(first.ranking.rank)[progress.sides[self.positions].T]
        turns = self.turns[:, None] + self._rounds[home, away] * self._open[:, None]
        turns[(trial[self.positions, 0] == UNPLAYED) & self._open[:, None]] = NEVER
        above = len(main.groups) - 1 - split.group
        return PlayingOrder(
            turns, (_OUT_OF_REACH // len(main.groups) * above - split.dropped).astype(np.int16)
        )

    def today(self, stream: Stream, asked: int | None = None) -> RunIn | None:
        """The real run-in. A match is in hand if it is the next for both its clubs.

        So is the one at the position `asked`, if nobody knows its date.
        """
        progress = self._progress
        if self.stakes_from or not self.days:
            return None
        plan, sides = self.closing(progress.scores, stream), progress.sides[self.positions]
        soonest = np.full(len(progress.competition.teams), len(self.days))
        np.minimum.at(soonest, sides, plan.turns)
        waits = plan.turns[:, 0] - soonest[sides].min(axis=1)
        if asked is not None and progress.matches[asked].estimated:
            waits[self.positions == asked] = 0
        left = run_in(
            progress,
            self.positions,
            waits[:, None].astype(np.int16),
            progress.scores,
            self.days[-1],
        )
        return left._replace(points=left.points + plan.carried)


def _rounds_by_place(stage: Table) -> Shorts:
    """The round after a split in which the clubs in two places meet."""
    rounds, meetings = np.zeros((len(stage.places),) * 2, np.int16), stage.rules.meetings
    for rows in stage.groups.values() if stage.carried else ():
        for k, (home, away) in enumerate(round_robin(rows, min(meetings, 2))):
            rounds[home, away] = k // (len(rows) // 2)
    return rounds + rounds.T if meetings == 1 else rounds
