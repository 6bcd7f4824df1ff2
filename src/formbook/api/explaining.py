"""The waterfall of `match --explain`: from an even match to the forecast, a cause at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from formbook.adjustments.form import Adjusted
from formbook.competitions.progress import Meeting
from formbook.goals.additions.styles import StyleGrid
from formbook.goals.markets import Markets
from formbook.goals.model import Model
from formbook.goals.scores import Rates

Steps = list[tuple[str, Markets]]

_OUTCOMES = ("home", "draw", "away")


def steps(model: Model, adjusted: Adjusted, row: int, final: Markets, priced: bool) -> Steps:
    """One model's forecast after each cause. It asks no more of a model than its rates."""
    nowhere = (pl.lit(None, pl.String).alias(name) for name in ("city", "country"))
    neutral = adjusted.fixtures.slice(row, 1).with_columns(*nowhere, neutral=True)
    strengths, parent = model.rates(neutral).mean, adjusted.parent.take([row])
    rates = [
        ("even match", Rates.certain(np.full((1, 2), strengths.mean()))),
        ("strengths", Rates.certain(strengths)),
        ("venue", Rates.certain(parent.mean)),
        ("uncertainty", parent),
    ]
    for count, shift in enumerate(adjusted.shifts, 1):
        so_far = adjusted._replace(shifts=adjusted.shifts[:count])
        rates.append((shift.name, so_far.rates.take([row])))
    rates += [("odds", final.rates)] * priced
    return [(name, Markets(each, final.scores, final.extra_time_share)) for name, each in rates]


def waterfall(members: Sequence[tuple[float, Steps]]) -> pl.DataFrame:
    """The chances after each step, mixed over an ensemble's members, and how far it moved them."""
    figures = sum(
        weight * np.array([(m.p_home, m.p_draw, m.p_away, *m.expected_goals) for _, m in own])
        for weight, own in members
    )
    chances, goals = np.split(np.asarray(figures), [3], axis=1)
    changes = np.diff(chances, axis=0, prepend=0)
    return pl.DataFrame(
        {
            "step": [name for name, _ in members[0][1]],
            **{f"{name}_change": changes[:, k] for k, name in enumerate(_OUTCOMES)},
            **{f"p_{name}": chances[:, k] for k, name in enumerate(_OUTCOMES)},
            "lam_home": goals[:, 0],
            "lam_away": goals[:, 1],
        }
    )


def style_match_up(
    grid: StyleGrid | None, meeting: Meeting, members: Sequence[tuple[float, Steps]]
) -> dict[str, Any] | None:
    """What the two styles' offsets would do to the finished forecast, if both sides have one."""
    styles = dict(grid.labels.rows()) if grid else {}
    if grid is None or not {meeting.home, meeting.away} <= styles.keys():
        return None
    order = -1 if meeting.host == meeting.away else 1
    first, second = (meeting.home, meeting.away)[::order]
    sides = {"home_team": first, "away_team": second, "neutral": meeting.host is None}
    offsets = grid.shifts(pl.DataFrame([sides]))[:, ::order]

    def with_and_without(own: Steps) -> Steps:
        name, final = own[-1]
        rates = final.rates._replace(mean=final.rates.mean + offsets)
        return [(name, final), ("styles", Markets(rates, final.scores, final.extra_time_share))]

    moved = waterfall([(weight, with_and_without(own)) for weight, own in members])
    return {
        "home_style": styles[meeting.home],
        "away_style": styles[meeting.away],
        "labels": grid.origin,
        "home_offset": float(offsets[0, 0]),
        "away_offset": float(offsets[0, 1]),
        **moved.select("^.*_change$").row(1, named=True),
    }
