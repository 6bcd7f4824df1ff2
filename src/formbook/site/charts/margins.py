"""Winning margins, which stand in for the grid of scores in sports other than football."""

from typing import NamedTuple

import numpy as np

from formbook.arrays import Floats
from formbook.site.charts import plots
from formbook.site.charts.plots import Caption, Estimate, per_cent
from formbook.site.charts.svg import Chart
from formbook.site.figures import DASH, Json, percent

_BANDS = 4  # for each side, of which the last is open
_NARROW = 3.5  # the deviation of a margin, up to which a band is one point wide


class GameLines(NamedTuple):
    """What a page shows of a grid of scores."""

    margins: Floats  # the chance of each lead of the home side, from 1 - g to g - 1
    total: float  # the line ending in a half that is nearest to even
    p_over: float
    spread: float  # the same for the home side's handicap
    p_cover: float


def lines_of(grid: Floats) -> GameLines:
    home, away = np.indices(grid.shape).reshape(2, -1)
    margins, totals = (
        np.bincount(count, grid.ravel()).astype(np.float64)
        for count in (home - away + len(grid) - 1, home + away)
    )
    lead, p_cover = _even(margins)
    total, p_over = _even(totals)
    return GameLines(margins, total, p_over, len(grid) - 1 - lead, p_cover)


def _even(chances: Floats) -> tuple[float, float]:
    over = 1 - chances.cumsum()
    nearest = int(np.abs(over - 0.5).argmin())
    return nearest + 0.5, float(over[nearest])


def by_margin(caption: Caption, match: Json) -> Chart:
    chances = (match.get("lines") or lines_of(np.asarray(match["grid"]))).margins
    level = len(chances) // 2
    leads = np.arange(len(chances)) - level
    sd = np.sqrt(chances @ (leads - chances @ leads) ** 2)
    width = 1 if sd < _NARROW else 3 if sd < 3 * _NARROW else 5
    home = _bands(match["home"], chances[level + 1 :], width)
    away = _bands(match["away"], chances[:level][::-1], width)
    bands = [*home[::-1], ("Draw", chances[level]), *away]
    rows = [Estimate(name, float(p), percent(p)) for name, p in bands if p > 1e-9]
    return plots.estimates(caption, rows, per_cent, bars=True)


def _bands(team: str, chances: Floats, width: int) -> list[tuple[str, float]]:
    """From the chances of winning by 1, 2 and so on."""
    *closed, last = range(0, _BANDS * width, width)
    spans = [f"{k + 1}" + f"{DASH}{k + width}" * (width > 1) for k in closed] + [f"{last + 1}+"]
    parts = np.split(chances, [*closed[1:], last])
    return [(f"{team} by {span}", part.sum()) for span, part in zip(spans, parts, strict=True)]
