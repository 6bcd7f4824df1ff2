"""The speed cases of a sport other than football."""

import tomllib
from functools import cache
from pathlib import Path

import worlds
from case import Aim, Call, Case
from yardsticks import draw

from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.spec import ForecastSpec

NBA = Path(__file__).absolute().parents[1] / "examples" / "formats" / "nba-2024-25.toml"
SIMS = 20_000
GAMES = 1230 + 6 + 87  # the play-in, and 15 series of 5.8 games


@cache
def _season():
    groups = tomllib.loads(NBA.read_text())["stages"][0]["groups"]
    games = worlds.basketball([team for group in groups.values() for team in group])
    return Pipeline(ForecastSpec(NBA, results=games, as_of="2024-10-22")).simulations[0]


def simulate():
    """The paths alone, on one core."""
    _season().run(SIMS, seed=0, threads=1)


GAME = Call("match", *worlds.names(2).tolist(), results="basketball.csv", sport="basketball")

SPORT_CASES = [
    Case("match/basketball", GAME),
    Case("forecast/basketball", Call("forecast", "basketball.csv", sport="basketball")),
    Case("simulate/nba-season", simulate, Aim(draw(GAMES * SIMS), 1 / 2)),
]
