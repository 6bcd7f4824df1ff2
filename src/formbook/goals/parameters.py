"""The dynamic model's hyperparameters. Variances are of log scoring rates; time is in years."""

from typing import Annotated, NamedTuple

from formbook.goals.bounds import Within

Variance = Annotated[float, Within(1e-6, 2)]
Share = Annotated[float, Within(0, 1)]
Scale = Annotated[float, Within(0.5, 1.5)]
Shift = Annotated[float, Within(-1, 1)]
Years = Annotated[float, Within(0.02, 200)]


class Parameters(NamedTuple):
    strength_variance: Variance  # of a debutant
    strength_drift: Variance
    reversion: Annotated[float, Within(0, 0.5)]  # yearly pull towards a team's usual opposition
    debut_pull: Share  # of a debutant towards its first opponent
    debut_shift: Shift
    form_variance: Variance
    form_years: Years
    pace_variance: Variance
    pace_years: Years
    level: Shift  # log goals a side between equals, before any result is seen
    level_drift: Variance
    home: Shift  # added to the home log rate and taken from the away one
    home_drift: Variance
    ground_variance: Variance  # of a team's own home advantage
    tournament_level_variance: Variance
    tournament_home_variance: Variance
    noise: Variance  # of one score's log rate, when learning from it
    saturation: Share
    friendly_gap: Scale
    friendly_weight: Scale
