"""An audit's tables, from what came of each variation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.evaluation.audits.counting import Hits
from formbook.evaluation.audits.variations import Change, Variation
from formbook.evaluation.metrics import METRICS, paired_difference

LEADERS = 6
_BEYOND_NOISE = 3.3  # standard errors; the largest of many changes is picked, so two are too few

_MOVE: dict[str, Any] = {
    "applies": pl.Boolean,
    "why_not": pl.String,
    "most_moved": pl.String,
    "change": pl.Float64,
    "change_se": pl.Float64,
    "beyond_noise": pl.Boolean,
    "favourite": pl.String,
    "p_favourite": pl.Float64,
    "same_order_to": pl.Int64,
    "leaders": pl.List(pl.String),
}
_SCORES = {
    "matches": pl.Int64,
    **dict.fromkeys(("log_loss", "accuracy", "base_log_loss", "base_accuracy"), pl.Float64),
    **dict.fromkeys(("log_loss_change", "log_loss_low", "log_loss_high"), pl.Float64),
}


class TrialResult(NamedTuple):
    """`hits` are those of the variation, and `base` those that it is measured from."""

    variation: Variation
    base: Hits
    hits: Hits | None = None
    why_not: str | None = None


def sensitivity(teams: Sequence[str], outcomes: Sequence[TrialResult]) -> pl.DataFrame:
    rows = [
        {
            "scenario": f"{each.variation.name} = {each.variation.value:g}",
            "setting": each.variation.name,
            "value": each.variation.value,
            "base_value": each.variation.usual,
            "switched_on": each.variation.control != Change(),
        }
        | _move(teams, each)
        for each in outcomes
    ]
    names = dict.fromkeys(("scenario", "setting"), pl.String)
    values = dict.fromkeys(("value", "base_value"), pl.Float64)
    return pl.DataFrame(rows, {**names, **values, "switched_on": pl.Boolean, **_MOVE})


def ablation(
    teams: Sequence[str], outcomes: Sequence[TrialResult], scores: Sequence[dict[str, Any]]
) -> pl.DataFrame:
    rows = [
        {
            "feature": each.variation.name,
            "kind": "layer" if each.variation.change.policies else "model",
            "action": each.variation.action,
        }
        | _move(teams, each)
        | scored
        for each, scored in zip(outcomes, scores, strict=True)
    ]
    names = dict.fromkeys(("feature", "kind", "action"), pl.String)
    return pl.DataFrame(rows, {**names, **_MOVE, **_SCORES})


def scored(varied: Floats, usual: Floats, results: Any) -> dict[str, Any]:
    """Two sets of pre-match chances of the same matches. Nothing if they are the same."""
    if len(results) < 2 or np.array_equal(varied, usual):
        return {}
    losses, hits = (
        [METRICS[metric](chances, results) for chances in (varied, usual)]
        for metric in ("log_loss", "modal_hits")
    )
    means = (each.mean() for pair in zip(losses, hits, strict=True) for each in pair)
    return dict(
        zip(_SCORES, (len(results), *means, *paired_difference(losses[0], losses[1])), strict=True)
    )


def travel(teams: Sequence[str], km: dict[str, float], outcome: TrialResult | None) -> pl.DataFrame:
    """The chances with the travel effect and without it, whichever the forecast has."""
    figures = ("travel_km", "p_with_travel", "p_without_travel", "change", "change_se")
    schema = {"team": pl.String, **dict.fromkeys(figures, pl.Float64)}
    if outcome is None or outcome.hits is None:
        return pl.DataFrame([], schema)
    on, off = (outcome.hits, outcome.base)[:: 1 if outcome.variation.action == "added" else -1]
    columns = teams, [km.get(team) for team in teams], on.chances, off.chances, *on.less(off)
    rows = [dict(zip(schema, row, strict=True)) for row in zip(*columns, strict=True)]
    return pl.DataFrame(rows, schema).sort("change", "team")


def ranges(teams: Sequence[str], base: Hits, outcomes: Sequence[TrialResult]) -> pl.DataFrame:
    """Each team's chance and rank in the forecast, and their ranges over it and the scenarios."""
    applied = [each for each in outcomes if each.hits]
    chances = np.array([base.chances, *(each.hits.chances for each in applied if each.hits)])
    names = [None, *(f"{each.variation.name} = {each.variation.value:g}" for each in applied)]
    ranks = 1 + (chances[:, None] > chances[..., None]).sum(axis=2)
    columns = {
        "team": teams,
        "p": chances[0],
        "p_min": chances.min(axis=0),
        "p_max": chances.max(axis=0),
        "rank": ranks[0],
        "rank_best": ranks.min(axis=0),
        "rank_worst": ranks.max(axis=0),
        "min_under": pl.Series([names[k] for k in chances.argmin(axis=0)], dtype=pl.String),
        "max_under": pl.Series([names[k] for k in chances.argmax(axis=0)], dtype=pl.String),
    }
    return pl.DataFrame(columns).sort("rank", "team")


def _move(teams: Sequence[str], outcome: TrialResult) -> dict[str, Any]:
    _, base, hits, why_not = outcome
    if hits is None:
        return {"applies": False, "why_not": why_not}
    change, error = hits.less(base)
    moved, chances = int(np.abs(change).argmax()), hits.chances
    usual = np.argsort(-base.chances, kind="stable")
    order = usual[np.argsort(-chances[usual], kind="stable")]  # a tie upsets no order
    kept = (order == usual) & (base.chances[usual] > 0)
    return {
        "applies": True,
        "most_moved": teams[moved] if change[moved] else None,
        "change": change[moved],
        "change_se": error[moved],
        "beyond_noise": bool(abs(change[moved]) > _BEYOND_NOISE * error[moved]),
        "favourite": teams[order[0]],
        "p_favourite": chances[order[0]],
        "same_order_to": int(kept.cumprod().sum()),
        "leaders": [teams[k] for k in order[:LEADERS] if chances[k]],
    }
