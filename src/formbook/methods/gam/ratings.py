"""Multi-athlete Elo: a race is every pair of its finishers meeting once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from formbook.arrays import Floats
from formbook.methods.gam.splines import logistic

START = 1300.0
SCALE = 400 / math.log(10)  # rating points for a unit of log odds
MAX_K = 5.0
_KEPT = 0.85  # of the distance from START, over the summer after a season raced


@dataclass
class AthleteElo:
    ratings: dict[str, float] = field(default_factory=dict)
    season: int = 0
    raced: dict[str, bool] = field(default_factory=dict)  # an ordered set, of this season
    rows: dict[str, dict[int, int]] = field(default_factory=dict)  # results, by sex and season

    def before(self, athletes: Sequence[str], season: int) -> Floats:
        """The ratings going into a race. NaN for those without one."""
        ratings = np.array([self.ratings.get(name, np.nan) for name in athletes])
        if season <= self.season:
            return ratings
        rested = [name in self.raced for name in athletes]
        return np.where(rested, START + _KEPT * (ratings - START), ratings)

    def k(self, sex: str, season: int) -> float:
        """Higher where races are few: the fullest season's rows over the last finished one's."""
        counts = [rows for year, rows in self.rows.get(sex, {}).items() if year < season]
        return min(max(counts) / counts[-1], MAX_K) if counts else 1.0

    def rate(
        self, athletes: Sequence[str], places: Floats, season: int, k: float, sex: str = ""
    ) -> None:
        """Each gains K times the rivals beaten, less those expected. A tie is half of one."""
        if season > self.season:
            rested = list(self.raced)
            self.ratings.update(zip(rested, self.before(rested, season).tolist(), strict=True))
            self.season, self.raced = season, {}
        ratings = np.nan_to_num(self.before(athletes, season), nan=START)
        actual = (1 + np.sign(places - places[:, None])) / 2
        expected = logistic((ratings[:, None] - ratings) / SCALE)
        ratings += k * (actual - expected).sum(axis=1)
        self.ratings.update(zip(athletes, ratings.tolist(), strict=True))
        self.raced.update(dict.fromkeys(athletes, True))
        counts = self.rows.setdefault(sex, {})
        counts[season] = counts.get(season, 0) + len(athletes)
