"""Forecasts for a competition's matches, in the order in which its fixtures list the sides."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.competitions.progress import Meeting
from formbook.competitions.tournament import Tournament
from formbook.data.matches import conform
from formbook.goals.model import Forecaster
from formbook.goals.scores import Rates
from formbook.pools.fitting import Fit

_SWAP = [1, 0, 4, 3, 2]


def resumes(cup: Tournament, fit: Fit) -> date:
    """The first day on which what is left of a tournament can be played."""
    return max(cup.start, (fit.results_to or date.min) + timedelta(1))


def forecast_meetings(
    fit: Fit,
    meetings: Sequence[Meeting],
    label: str | None,
    on: date,
    model: Forecaster | None = None,
) -> Rates:
    """A played match keeps its pre-match forecast. One with no date, or overdue, is played `on`."""
    if not meetings:
        return Rates.from_flat(np.empty((0, 5)))
    turned = np.array([meeting.host == meeting.away for meeting in meetings])
    fixtures = pl.DataFrame(
        {
            "date": max(meeting.setting.date or on, on),
            "home_team": meeting.away if turn else meeting.home,
            "away_team": meeting.home if turn else meeting.away,
            "neutral": meeting.host is None,
            "tournament": label,
            "city": meeting.setting.city or "",
            "country": meeting.setting.land or "",
        }
        for meeting, turn in zip(meetings, turned, strict=True)
    ).with_columns(pl.col("city", "country").replace("", None))
    flat, before = (model or fit.model).rates(conform(fixtures)).flat(), fit.forecasts.flat()
    for k, meeting in enumerate(meetings):
        if meeting.result:
            row = meeting.result["row"]
            flat[k], turned[k] = before[row], fit.home_teams[row] != meeting.home
    return Rates.from_flat(np.where(turned[:, None], flat[:, _SWAP], flat))
