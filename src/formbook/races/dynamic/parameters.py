"""The settings of the dynamic model. Skills are in units of one race's noise.

The defaults serve a sport that Formbook has never seen. A shipped sport's file overrides them.
"""

from typing import Annotated, NamedTuple

from formbook.goals.bounds import Within


class Parameters(NamedTuple):
    debut_sd: Annotated[float, Within(0.1, 4)] = 1.0
    debut_gap: Annotated[float, Within(0.01, 5)] = 1.1  # below the mean of the first field entered
    growth: Annotated[float, Within(0.01, 5)] = 1.5  # what a career is expected to add to the level
    growth_years: Annotated[float, Within(0.3, 12)] = 3.0
    drift: Annotated[float, Within(0.03, 2)] = 0.3  # of the level, over a year
    young_drift: Annotated[float, Within(0.03, 2)] = 0.35  # more of it, while growth lasts
    reversion: Annotated[float, Within(0.002, 0.6)] = 0.08  # the share of the level lost in a year
    form_sd: Annotated[float, Within(0.03, 2)] = 0.4
    form_days: Annotated[float, Within(15, 400)] = 75.0
    streak_sd: Annotated[float, Within(0.02, 2)] = 0.3  # form that lasts for a weekend
    streak_days: Annotated[float, Within(1, 20)] = 4.5
    discipline_sd: Annotated[float, Within(0.02, 2)] = 0.4
    group_sd: Annotated[float, Within(0.02, 2)] = 0.4
    trait_years: Annotated[float, Within(0.5, 30)] = 6.0  # how long those two last
    noise: Annotated[float, Within(0.3, 4)] = 0.8  # of a result, as evidence of skill
    # Results worse by more than this count ever less
    bad_day: Annotated[float, Within(0.3, 30)] = 2.2
    mishaps: Annotated[float, Within(0.02, 0.6)] = 0.25  # beyond this share, the unranked were slow
    time_weight: Annotated[float, Within(0.01, 1)] = 0.4  # of times against places
    course_weight: Annotated[float, Within(0.01, 1)] = 0.5  # of course times against both
    carry: Annotated[float, Within(0.02, 1.5)] = 0.3  # of a pursuit's head start into its result
    skew: Annotated[float, Within(0.005, 0.7)] = 0.15
    tail: Annotated[float, Within(0.002, 0.2)] = 0.025
    # The prior of the regression's coefficients
    effect_sd: Annotated[float, Within(0.005, 1)] = 0.15
    # And of each discipline's departure from them
    departure_sd: Annotated[float, Within(0.003, 1)] = 0.06
