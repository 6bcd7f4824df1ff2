"""How a competition's chances have moved: its opening forecast, its trend and its movers."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from formbook.errors import FormbookError
from formbook.forecasts import changes
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast
from formbook.results import plain
from formbook.site.privacy import without_folders
from formbook.work import progress

_SIMS = 20_000  # for a point on a chart, whose noise is then under a pixel or two
_POINTS = {True: 16, False: 40}  # for a league, and for a tournament


def timeline(pipeline: Pipeline, latest: Forecast) -> dict[str, Any]:
    """Fields of an `Edition`. A day that the ratings cannot be taken back to is left out."""
    if not (days := sorted({m.day for m in pipeline.progress.matches if m.score and m.day})):
        return {}
    league, season = pipeline.competition.is_long, pipeline.competition.season
    previous = next(day for day in days if day > days[-1] - timedelta(7 if league else 1))
    spaced = np.linspace(0, len(days) - 1, _POINTS[league], endpoint=False).round().astype(int)
    wanted = {days[k]: min(latest.sims, _SIMS) for k in spaced if days[k] < previous}
    wanted |= dict.fromkeys((days[0], previous), latest.sims)

    made: dict[date, Forecast] = {}
    with progress.stage("Forecasting earlier days") as stage:
        for day, sims in stage.count(sorted(wanted.items()), len(wanted)):
            try:
                made[day] = report(changes.as_of(pipeline.spec, day, sims=sims, season=season))
            except FormbookError:
                continue
    if not made:
        return {}

    def since(day: date) -> dict[str, Any] | None:
        moved = changes.between(made[day], latest).rows if day in made else None
        return None if moved is None else plain({"since": day, "rows": moved})

    return {
        "opening": without_folders(made[days[0]].to_dict()) if days[0] in made else None,
        "since_opening": since(days[0]),
        "movers": since(previous),
        "trend": plain(changes.across(made | {days[-1] + timedelta(1): latest}).rows),
    }
