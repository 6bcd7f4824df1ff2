"""The points with which the teams of a table can finish."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from formbook.arrays import Indices, Shorts

if TYPE_CHECKING:
    from formbook.competitions.stages.table_matches import TableMatches

_MOST_MATCHES = 6  # whose outcomes are all tried


def final_points(table: "TableMatches", points: Shorts, teams: list[int]) -> Iterator[Indices]:
    """For each set of these teams that the matches left link, totals as (endings, its teams).

    Where there are too many endings, two rows stand for them: the least and the most of each team.
    """
    worth, left = table.stage.rules.points, table.sides[~table.locked]
    left = left[np.isin(left, teams).any(axis=1)]
    is_plain = not (worth.weights.heeds_overtime or worth.close_loss)
    for linked in _linked(left, teams) if is_plain and len(left) <= 2 * len(teams) else [teams]:
        now: Indices = points[linked].astype(np.intp)
        plays = left[:, :, None] == np.array(linked)
        plays = plays[plays.any(axis=(1, 2))]
        if is_plain and len(plays) <= _MOST_MATCHES:
            gains = np.array([worth.win, worth.draw, worth.loss])
            outcomes = _outcomes(len(plays))
            yield now + gains[outcomes] @ plays[:, 0] + gains[2 - outcomes] @ plays[:, 1]
        else:
            yield np.outer(worth.span, plays.sum(axis=(0, 1))) + now


def _linked(sides: Indices, teams: list[int]) -> list[list[int]]:
    sets = [{team} for team in teams]
    for pair in sides.tolist():
        joined = set[int]().union(*(each for each in sets if not each.isdisjoint(pair)))
        sets = [each for each in sets if each.isdisjoint(pair)] + [joined]
    return [sorted(each) for each in sets]


@cache
def _outcomes(matches: int) -> Indices:
    """As (endings, matches): 0 for a home win, 1 for a draw and 2 for an away win."""
    return np.array(list(product(range(3), repeat=matches)), np.intp)
