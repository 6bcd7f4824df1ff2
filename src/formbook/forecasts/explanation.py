"""The waterfall of `match --explain`: from an even match to the forecast, a cause at a time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from formbook.adjustments.shifts import Adjusted
from formbook.arrays import Floats
from formbook.competitions.match import Match
from formbook.data.timeline import respelled
from formbook.goals.model import Forecaster
from formbook.goals.scores import Rates, ScoreDistribution

if TYPE_CHECKING:
    from formbook.methods.additions.styles import StyleGrid

_OUTCOMES = ("home", "draw", "away")
_COLUMNS = (
    *(f"{name}_change" for name in _OUTCOMES),
    *(f"p_{name}" for name in _OUTCOMES),
    *("lam_home", "lam_away"),
)


class Steps(NamedTuple):
    """One model's forecast of some matches after each cause, and its weight in an ensemble."""

    weight: float
    scores: ScoreDistribution
    rates: dict[str, Rates]

    def figures(self) -> Floats:
        """Three chances and two sides' goals, as (matches, steps, 5)."""
        each = [
            np.hstack([self.scores.outcomes(r), r.expected_goals()]) for r in self.rates.values()
        ]
        return np.stack(each, axis=1)


def steps(
    weight: float,
    model: Forecaster,
    adjusted: Adjusted,
    scores: ScoreDistribution,
    rows: list[int],
    priced: Rates | None = None,
) -> Steps:
    """It asks no more of a model than its rates."""
    nowhere = (pl.lit(None, pl.String).alias(name) for name in ("city", "country"))
    strengths = model.rates(adjusted.fixtures[rows].with_columns(*nowhere, neutral=True)).mean
    parent = adjusted.parent.take(rows)
    rates = {
        "even match": Rates.certain(strengths.mean(axis=1, keepdims=True).repeat(2, axis=1)),
        "strengths": Rates.certain(strengths),
        "venue": Rates.certain(parent.mean),
        "uncertainty": parent,
    }
    for count, shift in enumerate(adjusted.shifts, 1):
        rates[shift.name] = adjusted._replace(shifts=adjusted.shifts[:count]).rates.take(rows)
    return Steps(weight, scores, rates | ({"odds": priced} if priced else {}))


def waterfalls(members: Sequence[Steps]) -> list[list[dict[str, Any]]]:
    """For each match and step, the chances after it and how far it moved them."""
    figures = np.sum([member.weight * member.figures() for member in members], axis=0)
    changes = np.diff(figures[..., :3], axis=1, prepend=0)
    return [
        [
            {"step": name, **dict(zip(_COLUMNS, row, strict=True))}
            for name, row in zip(members[0].rates, rows, strict=True)
        ]
        for rows in np.dstack([changes, figures]).tolist()
    ]


def style_match_up(
    grid: "StyleGrid | None", match: Match, members: Sequence[Steps]
) -> dict[str, Any] | None:
    """What the two styles' offsets would do to the finished forecast, if both sides have one."""
    if grid is None:
        return None
    styles = dict(grid.labels.rows())
    home, away = respelled(pl.Series([match.home, match.away]), grid.labels["team"])
    if not {home, away} <= styles.keys():
        return None
    order = -1 if match.host == match.away else 1
    first, second = (match.home, match.away)[::order]
    sides = {"home_team": first, "away_team": second, "neutral": match.host is None}
    offsets = grid.shifts(pl.DataFrame([sides]))[:, ::order]

    def without_and_with(own: Steps) -> Steps:
        *_, final = own.rates.values()
        styled = final._replace(mean=final.mean + offsets)
        return own._replace(rates={"forecast": final, "styles": styled})

    ((_, moved),) = waterfalls([*map(without_and_with, members)])
    return {
        "home_style": styles[home],
        "away_style": styles[away],
        "labels": grid.origin,
        "home_offset": float(offsets[0, 0]),
        "away_offset": float(offsets[0, 1]),
        **{name: moved[name] for name in _COLUMNS[:3]},
    }
