"""The three grid searches that set the spreads of `points`: individual, relay and team sprint.

Each scores forecasts made from earlier days by their Brier score over the thresholds.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.races import OUTCOME
from formbook.errors import FormbookError
from formbook.evaluation.tuning import Tuned
from formbook.evaluation.walk_forward import before_each
from formbook.methods.gam.form import places_in
from formbook.methods.points.hybrid import Hybrid
from formbook.methods.points.model import PointsModel
from formbook.methods.points.settings import PointsSettings
from formbook.races.model import THRESHOLDS, Outlook
from formbook.races.simulation import simulate
from formbook.races.teams.legs import complete_teams, legs_of
from formbook.streams import Stream

_TEAM_SDS = (0.3, 0.45, 0.6, 0.8), (0.8, 1.15, 1.5, 2.0)
GRIDS: dict[str, dict[str, Sequence[float]]] = {
    "individual": {
        "decay": (0.0005, 0.001, 0.002, 0.004, 0.006, 0.01),
        "sd_scale": (0.7, 0.85, 1.0),
        "sd_min": (4.0, 8.0, 12.0),
        "sd_max": (15.0, 18.0, 24.0),
    },
    "relay": dict(zip(("relay_sd_min", "relay_sd_max"), _TEAM_SDS, strict=True)),
    "pair": dict(zip(("pair_sd_min", "pair_sd_max"), _TEAM_SDS, strict=True)),
}
MIN_RACES = 5
_SAMPLE = 100
_SIMS = 512
_PLACES = np.array(list(THRESHOLDS.values()))

Trial = tuple[Callable[[PointsSettings], Outlook], Floats]
"""A race's outlook under any settings, and its real places."""


def calibrate(history: pl.DataFrame, model: PointsModel) -> Tuned:
    """From the later half of these starters' races. A kind with too few keeps its settings."""
    settings: dict[str, float] = {}
    searches = {}
    for kind, trials in _trials(history, model).items():
        if len(trials) >= MIN_RACES:
            grid = GRIDS[kind]
            points = [{}, *(dict(zip(grid, at, strict=True)) for at in product(*grid.values()))]
            scores = [_brier(trials, model.settings.model_copy(update=at)) for at in points]
            best = points[int(np.argmin(scores))]
            settings |= best or model.settings.model_dump(include=set(grid))
            searches[kind] = {"races": len(trials), "before": scores[0], "after": min(scores)}
    if not searches:
        raise FormbookError(
            f"Calibration needs at least {2 * MIN_RACES} races of one kind. "
            "Add results, or keep the shipped settings."
        )
    line = "On {races} {0} races, the Brier score went from {before:.4f} to {after:.4f}."
    return Tuned(
        PointsModel(
            replace(model.sport, models={model.name: model.settings.model_dump() | settings})
        ),
        {"model": model.name, "parameters": settings},
        searches,
        " ".join(line.format(kind, **found) for kind, found in searches.items()),
    )


def _trials(history: pl.DataFrame, model: PointsModel) -> Mapping[str, list[Trial]]:
    size = pl.len().over("race_id", "team")
    kind = pl.when(size == 2).then(pl.lit("pair")).otherwise(pl.lit("relay"))
    kind = pl.when(pl.col("team").is_null()).then(pl.lit("individual")).otherwise(kind)
    races = history.with_columns(kind=kind).group_by("race_id", maintain_order=True)
    kinds = races.agg(pl.col("kind").mode().max())
    sample = pl.concat(
        [kinds.clear()]
        + [
            each[each.height // 2 :: -(-each.height // (2 * _SAMPLE))]
            for each in kinds.partition_by("kind")
        ]
    )
    trials: dict[str, list[Trial]] = {name: [] for name in GRIDS}
    for rows in before_each(model, history, history.join(sample, "race_id", maintain_order="left")):
        name, rows = rows["kind"][0], rows.drop("kind")
        if name == "individual":
            trials[name].append((model.evidence(rows.drop(OUTCOME)).outlook, places_in(rows)))
        elif (members := complete_teams(rows, model.sport)).height:
            legs = legs_of(members, model.sport)
            scoring = model.scoring([leg.drop(OUTCOME) for leg in legs])
            trials[name].append((partial(_team_outlook, scoring), places_in(legs[0])))
    return trials


def _team_outlook(scoring: Hybrid, settings: PointsSettings) -> Outlook:
    scoring.settings = settings
    return scoring.outlook(scoring.as_listed)


def _brier(trials: Sequence[Trial], settings: PointsSettings) -> float:
    """Every point of a grid meets the same random numbers."""
    errors = [
        simulate(outlook(settings), np.ones(len(places)), Stream(f"calibration/{number}"), _SIMS)
        - (places[:, None] <= _PLACES)
        for number, (outlook, places) in enumerate(trials)
    ]
    return float(np.square(np.concatenate(errors)).mean())
