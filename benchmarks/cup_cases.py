"""The speed cases of the Champions League, and of rating a continent."""

from functools import cache

import worlds
from case import Aim, Call, Case
from yardsticks import call, draw

from formbook.data.matches import conform
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import ForecastSpec
from formbook.goals.registry import create

NAME, SIMS, KNOCKOUTS = "champions-league-2026-27", 100_000, 45


@cache
def _simulation(as_of):
    return Pipeline(ForecastSpec(NAME, as_of=as_of)).simulations[0]


def simulate(as_of):
    """The paths alone, on one core."""
    return lambda: _simulation(as_of).run(SIMS, seed=0, threads=1)


@cache
def _continent(cup):
    return conform(worlds.continent(cup))


def fit(cup):
    return lambda: create("dynamic", kind="clubs").absorb(_continent(cup))


CUP_CASES = [
    Case("fit/continent", fit("Champions League"), Aim(call("One covariance", fit("Cup")), 1 / 4)),
    Case("forecast/champions-league-1m", Call("forecast", NAME, sims=10 * SIMS), python=False),
    Case(
        "simulate/champions-league",
        simulate("2026-09-08"),
        Aim(draw((144 + KNOCKOUTS) * SIMS), 1 / 4),
    ),
    Case(
        "simulate/champions-league-day-6",
        simulate("2026-12-08"),
        Aim(draw((54 + KNOCKOUTS) * SIMS)),
    ),
]
