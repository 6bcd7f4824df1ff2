"""Relays and team sprints: a model for each leg, combined into a score that is then simulated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.methods.gam.selection import UNFITTED, chosen_fit
from formbook.methods.gam.splines import Additive, Inputs, logit
from formbook.methods.gam.training import Lesson, stacked
from formbook.methods.points.settings import PointsSettings
from formbook.races.model import Outlook
from formbook.races.teams.scoring import Picks, Scoring, summed

_KNOTS = 3
_LEAST, _MOST = 0.01, 0.99


class LegModel(NamedTuple):
    """The chances of a team, given the athlete on one of its legs."""

    win: Additive
    podium: Additive

    @classmethod
    def learn(cls, lessons: Sequence[Lesson]) -> "LegModel":
        inputs, places = stacked(lessons)
        podium, win = (
            chosen_fit(inputs, np.where(places <= goal, 1.0, 0.0), _KNOTS, positive=True)
            for goal in (3, 1)
        )
        return cls(win or podium or UNFITTED, podium or UNFITTED)


class Hybrid(Scoring):
    def __init__(
        self,
        legs: list[pl.DataFrame],
        models: list[LegModel],
        inputs: list[Inputs],
        settings: PointsSettings,
    ) -> None:
        super().__init__(legs)
        self.settings = settings
        explained = np.array([model.podium.explained for model in models])
        # A leg without a fit has explained nothing, and then all weigh the same.
        explained = explained if explained.min() > 0 else np.ones(len(models))
        self.importance = explained / explained.sum()
        self._win, self._podium = [], []
        for model, own in zip(models, inputs, strict=True):
            self._podium.append(podium := np.clip(model.podium.chance(own), _LEAST, _MOST))
            self._win.append(np.clip(model.win.chance(own), _LEAST, podium))

    def merit(self, leg: int, goal: int, available: Floats) -> Floats:
        return self.importance[leg] * (self._win if goal == 1 else self._podium)[leg] * available

    def outlook(self, picks: Picks) -> Outlook:
        """With q = sum(w p), the score is logit(q), and its SD follows by the delta method."""
        s, legs = self.settings, list(zip(self.importance, self._podium, strict=True))
        q = summed([w * p for w, p in legs], picks)
        sd = np.sqrt(summed([w * w * p * (1 - p) for w, p in legs], picks)) / (q * (1 - q))
        pair = len(legs) == 2
        bounds = (s.pair_sd_min, s.pair_sd_max) if pair else (s.relay_sd_min, s.relay_sd_max)
        return Outlook(logit(q), np.clip(sd, *bounds), np.ones(len(q)), np.zeros(len(q)))

    def leg_chances(self, chances: Floats) -> Floats:
        """Beyond the podium, a leg's chance grows in the same ratio as its team's."""
        ratios = (chances[:, 1:] + 1e-3) / (chances[:, 1:2] + 1e-3)
        wider = np.minimum(np.array(self._podium)[..., None] * ratios, _MOST)
        return np.concatenate([np.array(self._win)[..., None], wider], axis=2)
