"""The points of the line-ups that are given for coming matches."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import numpy as np
import polars as pl

from formbook.adjustments.matchday.line_ups import LineUpChange, changes, coefficients
from formbook.adjustments.points import conversion
from formbook.arrays import Floats
from formbook.data.feeds.items import Item
from formbook.data.matches import PLAYED
from formbook.errors import some_of
from formbook.notes import Note, Remedy
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.pools.news import News

_STRANGERS = 9  # new starters, who are likelier to be spelled another way


def add_line_ups(
    news: News, history: History, fit: Fit, played: Mapping[str, Sequence[date]]
) -> None:
    """Give the news an item for each eleven of a match that may be still to play."""
    since = fit.results_to or date.min
    if not (coming := [eleven.news for eleven in news.elevens if eleven.news.last >= since]):
        return
    measured = list(changes(news.elevens, played))
    worth = fitted(measured, history.matches, fit.forecasts.expected_goals())
    per_point, used = conversion(history.kind).per_point, set()
    for eleven, measures, left_out, new in measured:
        if eleven.news.last >= since and len(new) < _STRANGERS:
            said = [f"without {name}" for name in left_out] + [f"with {name}" for name in new]
            points = round(float(worth @ measures) / per_point, 1)
            news.items.append(
                eleven.news._replace(points=points, player=", ".join(said) or None, fitted=True)
            )
            used.add(eleven.news)
    if used:  # a file of earlier line-ups was not given in vain
        news.given -= {each.news.feed for each in news.elevens} - {item.feed for item in coming}
    if lost := [item for item in coming if item not in used and _is_due(item, history.today)]:
        text = f"The usual eleven of {some_of(sorted({i.team for i in lost}))} is not known."
        mend = Remedy("Give the last three line-ups or more, with the players spelled alike.")
        news.notes.append(Note(text, mend))


def fitted(measured: Sequence[LineUpChange], matches: pl.DataFrame, expected: Floats) -> Floats:
    """The coefficients, from the played matches that have a line-up and a pre-match forecast."""
    by_side = {
        (change.eleven.news.team, change.eleven.news.first + timedelta(days)): change.measures
        for change in measured
        for days in range((change.eleven.news.last - change.eleven.news.first).days + 1)
    }
    first = min((day for _, day in by_side), default=date.max)
    known = pl.Series(~np.isnan(expected[:, 0]))
    rows = matches.with_row_index("row").filter(PLAYED, known, pl.col("date") >= first)
    sides = [
        (by_side.get((home, day), (0, 0)), by_side.get((away, day), (0, 0)))
        for day, home, away in rows["date", "home_team", "away_team"].iter_rows()
    ]
    home, away = np.array(sides, float).reshape(-1, 2, 2).swapaxes(0, 1)
    goals = rows["home_score", "away_score"].to_numpy()
    return coefficients(home - away, expected[rows["row"].to_numpy()], goals)


def _is_due(item: Item, today: date) -> bool:
    """A provider's line-up has its conventional points to fall back on."""
    return item.line is not None and item.day >= today
