"""All that the simulator is given of one forecast."""

from typing import NamedTuple

from formbook.forecasts.pipeline import Pipeline
from formbook.site.figures import Json
from formbook.site.simulator.ratings import models_data
from formbook.site.simulator.stages import competition_data


class SimulatorData(NamedTuple):
    teams: tuple[str, ...]  # in the order of their numbers
    competition: Json
    models: list[Json]

    @classmethod
    def of(cls, pipeline: Pipeline) -> "SimulatorData":
        competition = competition_data(pipeline.progress)
        return cls(pipeline.competition.teams, competition, models_data(pipeline))
