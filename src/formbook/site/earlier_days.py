"""Forecasts as of earlier match days, from which a site shows how the chances have moved."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np

from formbook.competitions.batches import PATHS
from formbook.errors import FormbookError
from formbook.forecasts import changes
from formbook.forecasts.causes import with_causes
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast
from formbook.results import plain
from formbook.site.privacy import without_folders
from formbook.work import progress
from formbook.work.parallel import Start

_BATCHES = 2  # for a point on a chart, whose noise is then about half a percentage point at most
_POINTS = {True: 12, False: 40}  # for a league, and for a tournament


class EarlierDays:
    """Making one starts the forecasts. A day that the ratings cannot go back to is left out."""

    def __init__(self, pipeline: Pipeline, start: Start) -> None:
        self._pipeline = pipeline
        self._days = days = sorted({m.day for m in pipeline.progress.matches if m.score and m.day})
        self._started: dict[date, Callable[[], Forecast | None]] = {}
        if not days:
            return
        league = pipeline.competition.is_long
        self._previous = next(day for day in days if day > days[-1] - timedelta(7 if league else 1))
        spaced = np.linspace(0, len(days) - 1, _POINTS[league], endpoint=False).round().astype(int)
        between = {days[k] for k in spaced if days[0] < days[k] < self._previous}
        self._started = {day: start(partial(self._point, day)) for day in sorted(between)}

    def fields(self, latest: Forecast) -> dict[str, Any]:
        """Those of an `Edition`. The days from which changes are stated get every simulation."""
        if not self._days:
            return {}
        first, previous, today = self._days[0], self._previous, self._days[-1] + timedelta(1)
        with progress.stage("Forecasting earlier days") as stage:
            whole = {day: each for day in {first, previous} if (each := self._as_of(day))}
            # From the far end of the queue, so that this thread takes a share of the work.
            waiting = stage.count(reversed(self._started.items()), len(self._started))
            made = {day: point for day, result in waiting if (point := result())}
        made |= {day: forecast for day, (_, forecast) in whole.items()}
        if not made:
            return {}
        trend = changes.across(dict(sorted(made.items())) | {today: latest})
        fields = {"trend": plain(trend.rows)}
        if first in whole:
            moved = changes.between(made[first], latest).rows
            fields["opening"] = without_folders(made[first].to_dict())
            fields["since_opening"] = plain({"since": first, "rows": moved})
        if previous in whole:
            moved = changes.between(made[previous], latest).rows
            moved = with_causes(moved, whole[previous][0], self._pipeline)
            fields["movers"] = plain({"since": previous, "rows": moved})
        return fields

    def _point(self, day: date) -> Forecast | None:
        sims = _BATCHES * PATHS
        fewer = {"sims": sims, "seeds": _BATCHES} if self._pipeline.run.sims > sims else {}
        made = self._as_of(day, threads=1, **fewer)
        return made[1] if made else None

    def _as_of(self, day: date, **options: int) -> tuple[Pipeline, Forecast] | None:
        spec, season = self._pipeline.spec, self._pipeline.competition.season
        try:
            earlier = changes.as_of(spec, day, season=season, **options)
            return earlier, report(earlier)
        except FormbookError:
            return None
