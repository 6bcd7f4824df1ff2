"""Late in a season, a club with nothing left to play for eases off, and one in need presses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Shift
from formbook.arrays import Floats, Indices, Singles
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.leagues.playouts import MatchStakes, RunIn, matches_left, weigh
from formbook.streams import Stream

PLAY_OUTS = 4000

_OPPOSED = np.array([1.0, -1.0])


class Term(NamedTuple):
    """One of the two scores, and the discrete distribution of its coefficient."""

    gate: int  # a club with more matches left scores 0
    scale: float
    grid: tuple[float, ...]
    weights: tuple[float, ...]

    @property
    def mean(self) -> float:
        return float(np.average(self.grid, weights=self.weights))

    @property
    def variance(self) -> float:
        return float(np.average((np.array(self.grid) - self.mean) ** 2, weights=self.weights))

    def draw(self, paths: int, stream: Stream) -> Floats:
        bars = np.cumsum(self.weights)[:-1] / sum(self.weights)
        return np.array(self.grid)[np.searchsorted(bars, stream.uniform(1, paths)[0], "right")]


class Policy(NamedTuple):
    """The home log rate gains, and the away one loses, beta (s_A - s_H) + gamma (u_H - u_A)."""

    settled: Term
    urgency: Term

    @property
    def gate(self) -> int:
        return max(self.settled.gate, self.urgency.gate)

    def is_due(self, run_in: RunIn) -> bool:
        """Whether any club in hand is within a gate."""
        return bool((matches_left(run_in)[run_in.sides[run_in.in_hand]] <= self.gate).any())

    def scores(self, stakes: MatchStakes) -> tuple[Singles, Singles]:
        """The settled and urgency scores, from 0 to 1."""
        settled = np.maximum(0, 1 - stakes.leverage / self.settled.scale)
        urgency = np.minimum(1, stakes.swing / self.urgency.scale)
        return (
            settled * (stakes.left <= self.settled.gate),
            urgency * (stakes.left <= self.urgency.gate),
        )

    def contrasts(self, stakes: MatchStakes) -> Singles:
        """What each coefficient multiplies, as (2, matches in hand, paths)."""
        settled, urgency = self.scores(stakes)
        return np.stack([settled[:, 1] - settled[:, 0], urgency[:, 0] - urgency[:, 1]])

    def moments(self, stakes: MatchStakes) -> Rates:
        """The shift on the first path, averaged over both coefficients."""
        contrasts = self.contrasts(stakes)[..., 0].astype(np.float64)
        mean = sum(term.mean * part for term, part in zip(self, contrasts, strict=True))
        variance = sum(term.variance * part**2 for term, part in zip(self, contrasts, strict=True))
        opposed = np.outer(_OPPOSED, _OPPOSED)
        return Rates(np.multiply.outer(mean, _OPPOSED), np.multiply.outer(variance, opposed))


def cumulative_chances(scores: ScoreDistribution, rates: Rates) -> Singles:
    """The chances that a play-out reads, as (matches, 2)."""
    return scores.outcomes(rates).cumsum(axis=1)[:, :2].astype(np.float32)


@dataclass(frozen=True)
class Motivation:
    """Shifts the run-in's matches in hand. `rows` are the run-in's among the fixtures."""

    policy: Policy
    run_in: RunIn
    scores: ScoreDistribution
    stream: Stream
    rows: Indices

    def shift(self, fixtures: pl.DataFrame, rates: Rates) -> Shift:
        shift, rows = Shift.none("motivation", fixtures.height), self.rows[self.run_in.in_hand]
        if not self.policy.is_due(self.run_in):
            return shift
        chances = cumulative_chances(self.scores, rates.take(self.rows))[..., None]
        stakes = weigh(self.run_in, chances, self.policy.gate, PLAY_OUTS, self.stream)
        shift.mean[rows], shift.covariance[rows] = self.policy.moments(stakes)
        settled, urgency = (score[..., 0] for score in self.policy.scores(stakes))
        reasons = {
            int(row): f"settled {s[0]:.2f} v {s[1]:.2f}, urgency {u[0]:.2f} v {u[1]:.2f}"
            for row, s, u in zip(rows, settled, urgency, strict=True)
            if shift.mean[row].any() or shift.covariance[row].any()
        }
        return shift._replace(reasons=reasons)
