"""The settings of `points`. The defaults are those of the method's 2026 Olympic forecasts."""

from typing import Annotated

from pydantic import Field

from formbook.methods.gam.learner import Settings

Spread = Annotated[float, Field(gt=0, le=100)]


class PointsSettings(Settings):
    races: Annotated[int, Field(ge=1, le=100)] = 10  # of a discipline, that form is read from
    decay: Annotated[float, Field(ge=0, le=0.02)] = 0.002  # of a race's log weight, each day
    fill: Annotated[float, Field(gt=0, le=10)] = 0.25  # the weight of a missing race's stand-in
    sd_scale: Spread = 0.77
    sd_min: Spread = 4.0
    sd_max: Spread = 16.0
    relay_sd_min: Spread = 0.5
    relay_sd_max: Spread = 1.15
    pair_sd_min: Spread = 0.45  # for teams of two, as in a team sprint
    pair_sd_max: Spread = 0.8
