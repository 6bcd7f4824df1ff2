"""The settings that every simulation shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from formbook.competitions.batches import SEEDS, Total
from formbook.forecasts.arguments import overridden, within
from formbook.goals.model import Model
from formbook.goals.scores import ScoreDistribution
from formbook.pools.fitting import ModelChoice
from formbook.work.parallel import cores

MAX_SIMS = 1_000_000_000
MAX_SEEDS = 100


@dataclass
class Run:
    model: ModelChoice
    sims: int
    seed: int
    threads: int
    settings: Mapping[str, float | None]  # of the score distribution
    seeds: int = SEEDS  # independent runs, whose spread shows the simulation's noise

    def __post_init__(self) -> None:
        self.seeds = within(self.seeds, 1, MAX_SEEDS, "--seeds")
        self.sims = within(self.sims, self.seeds, MAX_SIMS, "--sims")

    def scores(self, model: Model, **more: float | None) -> ScoreDistribution:
        return overridden(model.scores, **self.settings, **more)

    def shares(self, weights: Sequence[float]) -> list[tuple[int, "Run"]]:
        """The members of an ensemble that get any paths, by number, each with its share."""
        ends = self.seeds * np.round(np.cumsum(weights[:-1]) * (self.sims // self.seeds - 1))
        return [
            (k, replace(self, sims=int(sims), seed=self.seed + (k << 32)))
            for k, sims in enumerate(np.diff([0, *ends, self.sims]))
            if sims
        ]

    def shared(self, weights: Sequence[float], simulate: Callable[[int, "Run"], Total]) -> Total:
        """The sum of the tallies of those shares."""
        tallies = (simulate(member, run) for member, run in self.shares(weights))
        return reduce(lambda total, more: total.add(more), tallies)


def thread_count(asked: int | None) -> int:
    return within(cores() if asked is None else asked, 1, 1024, "--threads")
