"""The settings that every simulation shares, and its place in the cache."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol

import numpy as np

from formbook.api.arguments import overridden, within
from formbook.competitions.batches import SEEDS, Sample, Total
from formbook.data import cache
from formbook.goals.model import Model
from formbook.goals.scores import ScoreDistribution
from formbook.pools.fitting import Fit, ModelChoice
from formbook.work.sharing import cores

MAX_SIMS = 1_000_000_000


class Playable(Protocol):
    def run(self, sims: int, seed: int, threads: int) -> Any: ...

    def sample(self, sims: int, seed: int, threads: int) -> Sample: ...


# One model's simulation, with all that its tally depends on.
Simulator = Callable[[Fit], tuple[Playable, tuple[object, ...]]]


@dataclass
class Run:
    model: ModelChoice
    sims: int
    seed: int
    threads: int | None
    settings: Mapping[str, float | None]  # of the score distribution

    def __post_init__(self) -> None:
        self.sims = within(self.sims, SEEDS, MAX_SIMS, "--sims")
        self.threads = thread_count(self.threads)

    def scores(self, model: Model, **more: float | None) -> ScoreDistribution:
        return overridden(model.scores, **self.settings, **more)

    def shares(self, fitted: Fit) -> list[tuple[Fit, "Run"]]:
        """A model, or an ensemble's members, each with its share of the paths."""
        weights, parts = zip(*fitted.components, strict=True)
        ends = SEEDS * np.round(np.cumsum(weights[:-1]) * (self.sims // SEEDS - 1))
        return [
            (part, replace(self, sims=int(sims), seed=self.seed + (k << 32)))
            for k, (part, sims) in enumerate(
                zip(parts, np.diff([0, *ends, self.sims]), strict=True)
            )
            if sims
        ]

    def shared(self, fitted: Fit, simulate: Callable[[Fit, "Run"], Total]) -> Total:
        """The sum of the tallies of those shares."""
        tallies = (simulate(part, run) for part, run in self.shares(fitted))
        return reduce(lambda total, more: total.add(more), tallies)

    def tally(self, fitted: Fit, kind: type[Total], simulator: Simulator) -> Total:
        """Each share is played only if no tally is kept for its very inputs."""

        def cached(part: Fit, run: Run) -> Total:
            simulation, inputs = simulator(part)
            name = "simulation-" + cache.key(run.sims, run.seed, *inputs)
            if kept := cache.load(name):
                return kind(**kept)
            tally: Total = simulation.run(run.sims, run.seed, run.threads or 1)
            cache.save(name, vars(tally))
            return tally

        return self.shared(fitted, cached)


def thread_count(asked: int | None) -> int:
    return within(cores() if asked is None else asked, 1, 1024, "--threads")
