"""Home matches at a borrowed ground, where some of the home advantage is lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Shift
from formbook.errors import FormbookError
from formbook.goals.model import Model
from formbook.goals.scores import Rates
from formbook.pools.policy_format import Spell


def share_lost(km: float, near_km: float, halving_km: float) -> float:
    """q(D) = 1 - 2^(-(D - near) / halving), and 0 up to `near_km`."""
    return 1 - 2 ** (-max(km - near_km, 0) / halving_km)


@dataclass(frozen=True)
class Relocation:
    """Home advantage is what the model gives a fixture beyond the same one on neutral ground."""

    model: Model
    spells: Sequence[Spell]
    near_km: float
    halving_km: float

    def __post_init__(self) -> None:
        for one, other in pairwise(sorted(self.spells, key=lambda s: (s.team, s.first))):
            if one.team == other.team and other.first <= one.last:
                raise FormbookError(
                    f"{other.source}: {other.team} are still in another spell on {other.first} "
                    f"({one.source}). End that one earlier, or join the two."
                )

    def shift(self, fixtures: pl.DataFrame, rates: Rates) -> Shift:
        shift = Shift.none("relocation", fixtures.height)
        km = {
            row: spell.km
            for row, (host, day, neutral) in enumerate(
                fixtures.select("home_team", "date", "neutral").iter_rows()
            )
            for spell in self.spells
            if not neutral and spell.km > self.near_km and spell.moves(host, day)
        }
        if not km:
            return shift
        rows = list(km)
        lost = np.array([share_lost(km[row], self.near_km, self.halving_km) for row in rows])
        hosted = self.model.rates(fixtures[rows])
        level = self.model.rates(fixtures[rows].with_columns(neutral=True))
        shift.mean[rows] = lost[:, None] * (level.mean - hosted.mean)
        # An advantage scaled by 1 - q has its variance scaled by (1 - q)².
        doubt_lost = 1 - (1 - lost[:, None, None]) ** 2
        shift.covariance[rows] = doubt_lost * (level.covariance - hosted.covariance)
        reasons = {
            row: f"{km[row]:g} km from home: {share:.0%} less home advantage"
            for row, share in zip(rows, lost, strict=True)
        }
        return shift._replace(reasons=reasons)
