"""A model's beliefs about a tournament's teams, in the form that the simulator reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats, Singles
from formbook.compiled import kernel
from formbook.data.matches import conform
from formbook.goals.model import Forecaster
from formbook.goals.scores import ScoreDistribution
from formbook.streams import Stream

WORLDS = 128
"""Joint draws of the rating errors for every `PATHS` paths. Path p is played in world p % WORLDS.

World w + WORLDS / 2 mirrors world w, which cancels most of the noise that sharing a draw adds.
Several paths to a world are what tell the model's uncertainty apart from luck.
"""


class Form(NamedTuple):
    """Multipliers, as (teams, worlds), on the goals that each team scores and lets in."""

    attack: Singles
    leak: Singles


@dataclass(frozen=True)
class Strengths:
    log_rates: Floats  # [ground, team, opponent], with the ground 0 if neutral, 1 at home, -1 away
    scores: ScoreDistribution

    @classmethod
    def of(
        cls,
        model: Forecaster,
        scores: ScoreDistribution,
        teams: Sequence[str],
        on: date,
        **columns: str | None,
    ) -> "Strengths":
        """Every pairing on one day. `columns`, such as the tournament, hold for all of them."""
        n, names = len(teams), pl.Series(teams)
        first, second = np.tile(np.indices((n, n)).reshape(2, -1), 2)
        sides = {"home_team": names.gather(first), "away_team": names.gather(second)}
        fixtures = pl.DataFrame({**sides, "neutral": np.repeat([True, False], n * n)}).with_columns(
            date=on, **{name: pl.lit(value, pl.String) for name, value in columns.items()}
        )
        neutral, hosted = model.rates(conform(fixtures)).mean.reshape(2, n, n, 2)
        log_rates = np.stack([neutral[..., 0], hosted[..., 0], hosted[..., 1].T])
        return cls(log_rates, scores)

    def shifted(self, bias: Floats) -> "Strengths":
        """With each team's attack, and then each defence, moved by so much."""
        attack, defence = np.split(bias, 2)
        return Strengths(self.log_rates + (attack[:, None] - defence), self.scores)

    @cached_property
    def table(self) -> Singles:
        return np.exp(self.log_rates).astype(np.float32, order="C")


class Ratings(NamedTuple):
    """All that a batch needs to play matches whose teams differ from path to path."""

    strengths: Strengths
    form: Form
    factors: Mapping[
        str, Singles
    ]  # by round: [leg, tie, side, team] on its own and the other's rate
    extra_time_share: float

    def shootout(self, first: int, second: int) -> Floats:
        """In each world, the first team's chance of winning a shoot-out."""
        (attack, leak), table = self.form, self.strengths.table[0]
        ours = table[first, second] * attack[first] * leak[second]
        theirs = table[second, first] * attack[second] * leak[first]
        return self.strengths.scores.shootout(np.log(ours / theirs, dtype=np.float64))


def draw_form(errors: Floats, worlds: int, stream: Stream) -> Form:
    """Draw from errors given as (..., 2 teams, sources), with any leading axes kept."""
    flat = np.ascontiguousarray(errors.reshape(np.prod(errors.shape[:-1]), errors.shape[-1]))
    half = np.zeros((len(flat), worlds // 2))
    _multiply(flat, stream.normal(flat.shape[1], worlds // 2), half)
    factors = np.exp(half).astype(np.float32)
    mirrored = np.hstack([factors, 1 / factors]).reshape(*errors.shape[:-1], worlds)
    attack, defence = np.split(mirrored, 2, axis=-2)
    return Form(np.ascontiguousarray(attack), 1 / defence)


@kernel
def _multiply(left: Floats, right: Floats, product: Floats) -> None:
    """BLAS would start threads of its own, and round differently on each processor."""
    for i in range(left.shape[0]):
        for k in range(left.shape[1]):
            if left[i, k] != 0:
                for j in range(right.shape[1]):
                    product[i, j] += left[i, k] * right[k, j]
