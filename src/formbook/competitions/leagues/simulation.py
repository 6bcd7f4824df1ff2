"""Playing the rest of a season many times, and counting where everyone ends up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Counts, Shorts
from formbook.competitions.batches import PATHS, Batch, Sample, Sums, run_batches
from formbook.competitions.leagues.scoring import Scoring
from formbook.competitions.leagues.season import Season
from formbook.competitions.leagues.standings import final_standings
from formbook.competitions.leagues.table import SeasonTable
from formbook.competitions.ranking import invert, pick
from formbook.competitions.strengths import Strengths
from formbook.competitions.tally import histogram


@dataclass
class SeasonTally(Sums):
    """Points are counted from `SeasonSimulation.fewest` up."""

    positions: Counts  # (club, place)
    points: Counts  # (club, points)
    cuts: Counts  # (place, points)
    stakes: Counts  # (coming match, side, home win / draw / away win, place)
    play_off: Counts  # (winner, their place)


def fewest_points(season: Season) -> int:
    return sum(min(adjustment.points, 0) for adjustment in season.adjustments)


class SeasonSimulation:
    """`coming` are positions in the season's matches; `strengths` serve any knockouts."""

    def __init__(
        self,
        season: Season,
        table: SeasonTable,
        scoring: Scoring,
        strengths: Strengths,
        coming: Sequence[int],
    ) -> None:
        self._season, self._table, self._scoring = season, table, scoring
        self._strengths, self._coming = strengths, list(coming)
        self._remaining = np.array(season.remaining, np.intp)
        self._known = np.setdiff1d(np.arange(len(season.matches)), self._remaining)
        changes = [adjustment.points for adjustment in season.adjustments]
        most = max(season.rules.points.weights) * np.bincount(season.sides.ravel()).max()
        self.fewest = fewest_points(season)
        self._span = int(most) + sum(map(abs, changes)) + 1

    def run(self, sims: int, seed: int, threads: int) -> SeasonTally:
        return run_batches(self._tally, sims, seed, threads)

    def sample(self, sims: int, seed: int, threads: int) -> Sample:
        """Each path's places, points, home margins in the coming matches, and play-off winner."""

        def keep(batch: Batch) -> Sample:
            goals, rank, points, promoted = self.play(batch)
            margins = goals[self._coming, 0] - goals[self._coming, 1]
            rows = [rank, points, margins, *([] if promoted is None else [promoted])]
            return Sample([np.vstack(rows)[:, : batch.paths]])

        return run_batches(keep, sims, seed, threads)

    def play(self, batch: Batch) -> tuple[Shorts, Shorts, Shorts, Shorts | None]:
        """Goals, each club's place and points, and the play-off's winner."""
        season, table, stream = self._season, self._table, batch.stream
        goals = np.empty((len(season.matches), 2, PATHS), np.int16)
        goals[self._known] = season.scores[self._known]
        goals[self._remaining], form = self._scoring.play(batch)
        standings = final_standings(season, goals, stream / "table")
        order = invert(standings.ranking.rank)
        if any(tie and tie.results for tie in (*table.deciders, table.play_off)):
            order[:] = [[season.index[row["team"]]] for row in table.rows]
        for number, tie in enumerate(table.deciders):
            pair = order[tie.places]
            winner = tie.play(
                order, invert(order), self._strengths, form, stream / "decider" / number
            )
            upset = np.equal(*pick(standings.points, pair)) & (winner == pair[1])
            order[tie.places] = np.where(upset, pair[::-1], pair)
        rank, promoted = invert(order), None
        if table.play_off:
            promoted = table.play_off.play(order, rank, self._strengths, form, stream / "play-off")
        return goals, rank, standings.points, promoted

    def _tally(self, batch: Batch) -> SeasonTally:
        goals, rank, points, promoted = self.play(batch)
        clubs, points = len(rank), points - np.int16(self.fewest)
        club = np.repeat(np.arange(clubs, dtype=np.int16)[:, None], PATHS, axis=1)

        def count(cells: list[tuple[int, int, int]], a: Shorts, b: Shorts, *shape: int) -> Counts:
            counts = np.zeros(shape, np.int16)
            histogram(np.array(cells, np.intp).reshape(-1, 3), a, b, batch.paths, counts)
            return counts.astype(np.int64)

        each = [(0, k, k) for k in range(clubs)]
        sides = self._season.sides[self._coming].ravel().tolist()
        outcomes = 1 - np.sign(goals[self._coming, 0] - goals[self._coming, 1])
        stakes = [(cell, cell // 2, team) for cell, team in enumerate(sides)]
        winners = club[:1] if promoted is None else promoted[None]
        return SeasonTally(
            count(each, club, rank, 1, clubs, clubs)[0],
            count(each, club, points, 1, clubs, self._span)[0],
            count(each, rank, points, 1, clubs, self._span)[0],
            count(stakes, outcomes, rank, len(sides), 3, clubs).reshape(-1, 2, 3, clubs),
            count(each[: promoted is not None], winners, pick(rank, winners), 1, clubs, clubs)[0],
        )
