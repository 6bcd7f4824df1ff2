"""The dynamic model's hyperparameters. Variances are of log scoring rates; time is in years."""

from typing import Annotated, NamedTuple

from formbook.goals.bounds import Within

Variance = Annotated[float, Within(1e-5, 2)]
Years = Annotated[float, Within(0.05, 200)]
Slope = Annotated[float, Within(-0.3, 0.3)]


class Parameters(NamedTuple):
    """docs/models.md gives the formula that each of these enters."""

    # Entering the pool
    founder_variance: Variance
    debut_variance: Variance
    debut_pull: Annotated[float, Within(0, 1)]
    debut_shift: Annotated[float, Within(-1, 0.5)]

    # Moving with time
    strength_drift: Variance
    weak_drift: Annotated[float, Within(-2, 2)]
    reversion: Annotated[float, Within(0, 0.2)]
    form_variance: Variance
    form_years: Years
    pace_variance: Variance
    pace_years: Years
    pace_form_variance: Variance

    # Scoring level
    level_drift: Variance
    level_standing: Slope
    tournament_level_variance: Variance

    # Home advantage
    home_drift: Variance
    home_standing: Slope
    ground_variance: Variance
    ground_years: Years
    tournament_home_variance: Variance
    travel: Annotated[float, Within(-0.2, 0.6)]

    # From strength to goals
    friendly_gap: Annotated[float, Within(0.5, 1.5)]
    saturation: Annotated[float, Within(0, 0.2)]
    mismatch: Annotated[float, Within(-0.5, 0.5)]

    # Learning from a score
    noise: Variance
    result_bonus: Annotated[float, Within(0, 1)]
