"""Forecasts as of earlier match days, from which a site shows how the chances have moved."""

from collections.abc import Callable
from contextlib import suppress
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
from formbook.forecasts.team_chances import by_event
from formbook.results import plain
from formbook.site.figures import Json
from formbook.site.privacy import without_folders
from formbook.work import progress
from formbook.work.parallel import Start

# For a league, and for a tournament. A point's noise is then under one percentage point.
_POINTS, _BATCHES = {True: 12, False: 40}, {True: 1, False: 2}


class EarlierDays:
    """Making one starts the forecasts. A day that the ratings cannot go back to is left out."""

    def __init__(self, pipeline: Pipeline, start: Start) -> None:
        self._pipeline = pipeline
        self._days = days = sorted({m.day for m in pipeline.progress.matches if m.score and m.day})
        self._started: dict[date, Callable[[], list[Json] | None]] = {}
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
            whole = {day: each for day in {first, previous} if (each := self._whole(day))}
            # From the far end of the queue, so that this thread takes a share of the work.
            waiting = stage.count(reversed(self._started.items()), len(self._started))
            made = {day: point for day, result in waiting if (point := result())}
        made |= {day: _chances(pipeline) for day, (pipeline, _) in whole.items()}
        if not made:
            return {}
        made = dict(sorted(made.items())) | {today: _chances(self._pipeline)}
        fields: dict[str, Any] = {
            "trend": [{"date": str(day)} | row for day, rows in made.items() for row in rows]
        }
        if first in whole:
            moved = changes.between(opening := whole[first][1], latest).rows
            fields["opening"] = without_folders(opening.to_dict())
            fields["since_opening"] = plain({"since": first, "rows": moved})
        if previous in whole:
            pipeline, forecast = whole[previous]
            moved = with_causes(changes.between(forecast, latest).rows, pipeline, self._pipeline)
            fields["movers"] = plain({"since": previous, "rows": moved})
        return fields

    def _point(self, day: date) -> list[Json] | None:
        batches = _BATCHES[self._pipeline.competition.is_long]
        sims = batches * PATHS
        fewer = {"sims": sims, "seeds": batches} if self._pipeline.run.sims > sims else {}
        with suppress(FormbookError):
            return _chances(self._as_of(day, threads=1, **fewer))
        return None

    def _whole(self, day: date) -> tuple[Pipeline, Forecast] | None:
        with suppress(FormbookError):
            return (earlier := self._as_of(day)), report(earlier)
        return None

    def _as_of(self, day: date, **options: int) -> Pipeline:
        spec, season = self._pipeline.spec, self._pipeline.competition.season
        return changes.as_of(spec, day, season=season, **options)


def _chances(pipeline: Pipeline) -> list[Json]:
    competition, chances = pipeline.competition, by_event(pipeline)
    return [
        {"team": team, "event": event, "p": p}
        for event in competition.headline
        for team, p in zip(competition.teams, chances[event].tolist(), strict=True)
    ]
