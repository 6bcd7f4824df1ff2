"""What a forecast was worked out from, for callers that want more of it than its chances."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from formbook.adjustments.shifts import Adjusted
from formbook.api.simulations.runs import Run, Simulator
from formbook.competitions.batches import Sample
from formbook.goals.model import Forecaster
from formbook.goals.scores import ScoreDistribution
from formbook.pools.fitting import Fit
from formbook.pools.history import History

Forecast = TypeVar("Forecast")
State = TypeVar("State")


class Beliefs(NamedTuple):
    """One model's view of a competition's matches."""

    model: Forecaster
    adjusted: Adjusted  # of a tournament's known meetings, or a season's remaining matches
    scores: ScoreDistribution


@dataclass(frozen=True)
class Workings(Generic[Forecast, State]):
    """The functions take a component of `fitted`."""

    forecast: Forecast
    state: State  # how far the competition has got
    history: History
    fitted: Fit
    run: Run
    beliefs: Callable[[Fit], Beliefs]
    simulator: Simulator

    def sample(self, part: Fit, run: Run) -> Sample:
        """The very paths that the forecast counted."""
        simulation, _ = self.simulator(part)
        return simulation.sample(run.sims, run.seed, run.threads or 1)
