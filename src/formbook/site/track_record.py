"""A model's past in one pool: its scores out of sample, and its ratings as they stood.

A snapshot has no results to work these out from, so they are shipped in a file beside it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from formbook.competitions import catalog
from formbook.data.clubs import EUROPE, UEFA_LABELS, whole_of
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.output_files import write_file
from formbook.data.readers.dates import latest_today
from formbook.data.spellings import listed_teams
from formbook.evaluation import conventions, rivals
from formbook.evaluation.backtest import Backtest, walk_forward
from formbook.evaluation.breakdowns import breakdown, calibration
from formbook.evaluation.stages import with_stages
from formbook.evaluation.tuning_years import tuned_until
from formbook.goals import odds
from formbook.goals.elo import Elo
from formbook.goals.model import Model
from formbook.goals.odds import DEFAULT_MARGIN
from formbook.goals.registry import create, is_resumable
from formbook.goals.sport_scores import SportScores
from formbook.goals.walk import walk
from formbook.pools import snapshot
from formbook.pools.fitting import Fit, ModelChoice, blank
from formbook.pools.history import History
from formbook.pools.identity import stated
from formbook.results import plain
from formbook.site.figures import Json

_SETTLING = timedelta(365)  # ratings start from nothing, so a history's first year is not scored
_FEWEST = 100  # matches worth a record
_SPANS = {"nations": timedelta(8 * 365), "clubs": timedelta(3 * 365)}
_POINTS = 32


def of_pool(history: History, fitted: Fit, choice: ModelChoice) -> tuple[Json | None, list[Json]]:
    """The record, and every team's ratings. A model that is slow to refit has neither."""
    if not is_resumable(fitted.model):
        return None, []
    results = history.rated.filter(HAS_RESULT, pl.col("date").is_not_null())
    shipped, checkpoint = snapshot.shipped(history.pool), fitted.checkpoint
    kind = history.kind
    model = blank(choice, results, kind, sport=history.sport)
    if not (shipped and checkpoint):
        real = results.filter(pl.col("date") <= latest_today())
        record = _record(_walked(real, model, kind, [choice]), pl.col("date").is_not_null())
        return record, _trail(model, results, kind, _POINTS)
    kept = json.loads((snapshot.FOLDER / f"{history.pool}.json").read_bytes())
    ratings = _trail(shipped.restore(model, checkpoint), fitted.learned, kind, _POINTS // 4)
    ratings = [row for row in ratings if row["team"] in history.names.known]
    if kept["model"] != model.name:
        return None, ratings
    rows = (
        dict(zip(("date", "team", "rating", "sd"), row, strict=True)) for row in kept["ratings"]
    )
    cutoff = checkpoint.cutoff.isoformat()
    return kept["records"][cutoff], [*(row for row in rows if row["date"] < cutoff), *ratings]


def of_sports(provenances: Sequence[Json]) -> dict[str, Json]:
    """By pool, the shipped backtest of the very model in use, unless it runs past the cutoff."""
    found = {}
    for made in provenances:
        if shipped := snapshot.shipped_athletes(made["pool"]):
            test = json.loads(shipped.path.with_suffix(".json").read_bytes())
            same = test.pop("models")["dynamic"] == made["configuration"]
            if same and test["to"] < (made["cutoff"] or date.max.isoformat()):
                found[made["pool"]] = test
    return found


def write(
    paths: Mapping[str, Path],
    results: pl.DataFrame,
    kind: str,
    cutoffs: Sequence[date],
    prices: Sequence[pl.DataFrame],
) -> None:
    """A file for each pool that shares these results. That of europe is of UEFA's matches."""
    model = create("dynamic", kind=kind)
    walked, trail = _walked(results, model, kind, []), _trail(model, results, kind, _POINTS)
    for pool, path in paths.items():
        own, teams = pl.lit(True), teams_of(results)
        if whole_of(pool) == EUROPE:
            own, teams = _share_of(pool)
        given = prices if whole_of(pool) == pool else ()  # a country's results have their own
        records = {
            str(cutoff): _record(walked, own & (pl.col("date") < cutoff), given)
            for cutoff in cutoffs
        }
        ratings = [
            [row["date"], row["team"], round(row["rating"], 3), round(row["sd"], 3)]
            for row in trail
            if row["team"] in teams
        ]
        kept = {"model": model.name, "records": records, "ratings": ratings}
        write_file(path, json.dumps(kept, separators=(",", ":")).encode() + b"\n")


def _share_of(pool: str) -> tuple[pl.Expr, set[str]]:
    """The matches of europe or of a part that are scored, and the clubs whose ratings are kept."""
    in_cups = pl.col("tournament").is_in(UEFA_LABELS)
    if pool == EUROPE:
        cups = (catalog.shipped(entry.name) for entry in catalog.entries() if entry.pool == pool)
        return in_cups, {team for cup in cups for team in cup.teams}
    clubs = listed_teams(pool)
    return ~in_cups & pl.col("home_team").is_in(clubs), clubs


class _Walked(NamedTuple):
    forecasts: Backtest
    model: str
    tuned: date  # the last day that the model was tuned on
    start: date  # the first that is scored
    overtime: bool  # whether the sport's chances and odds include it


def _walked(
    results: pl.DataFrame, model: Model, kind: str, choices: Sequence[object]
) -> _Walked | None:
    if results.is_empty():
        return None
    tuned, settled = tuned_until(choices, kind), results["date"][0] + _SETTLING
    start = max(tuned + timedelta(1), settled)
    if (results["date"] >= start).sum() < _FEWEST:
        return None
    entries = [e for e in catalog.entries() if stated(e.pool).kind == kind == "nations"]
    cups = [catalog.shipped(e.name) for e in entries if settled <= e.start <= results["date"][-1]]
    elo = create("elo", kind=kind)
    if isinstance(model.scores, SportScores):
        elo = replace(cast(Elo, elo), scores=model.scores)
    models = {model.name: model} | {"elo": elo}
    first = min([start, *(cup.start for cup in cups)])
    walked = walk_forward(with_stages(results, cups), models, first)
    return _Walked(walked, model.name, tuned, start, model.scores.has_overtime)


def _record(
    whole: _Walked | None, among: pl.Expr, prices: Sequence[pl.DataFrame] = ()
) -> Json | None:
    if not whole or whole.forecasts.where(among & (pl.col("date") >= whole.start)).sum() < _FEWEST:
        return None
    walked, model, tuned, start, overtime = whole
    walked = walked.take(walked.where(among))
    tested = walked.take(walked.where(pl.col("date") >= start))

    samples = {"All matches": tested, "Matches with odds": _priced(tested, prices, overtime)}
    scores = pl.concat(
        (
            breakdown(each, pl.repeat(name, pl.len()).alias("sample"))
            for name, each in samples.items()
            if each
        ),
        how="vertical_relaxed",
    )
    world_cup = pl.col("competition").str.contains("World Cup")
    period = (
        pl.when(world_cup).then("competition")
        if walked.where(world_cup).any()
        else (
            pl.when(pl.col("date") >= start).then(
                pl.coalesce("season", pl.col("date").dt.year().cast(pl.String))
            )
        )
    )
    holdouts = breakdown(walked, period.alias("sample")).with_columns(
        in_tuning_years=pl.col("from") <= tuned
    )
    bins = calibration(tested, pooled=True).filter(model=model).drop("model", "outcome")
    return plain(
        {
            "walk_forward": {"tuned_until": tuned, "scores": scores, "holdouts": holdouts},
            "calibration": {"matches": tested.matches.height, "bins": bins},
        }
    )


def _priced(tested: Backtest, prices: Sequence[pl.DataFrame], overtime: bool) -> Backtest | None:
    """Beside the bookmakers, on the matches that they priced: in football, after 90 minutes."""
    if not overtime:
        tested = conventions.scored_by(conventions.NINETY_MINUTES, tested)
    if prices:
        forecasts = rivals.as_chances(pl.concat(prices), DEFAULT_MARGIN)
        return rivals.beside(tested, forecasts, "bookmakers", conventions.NINETY_MINUTES)
    chances = odds.chances(odds.prices(tested.matches, two_way=overtime), DEFAULT_MARGIN)
    priced = ~np.isnan(chances[:, 0])
    both = replace(tested, chances={**tested.chances, "bookmakers": chances})
    return both.take(priced) if priced.sum() >= _FEWEST else None


def _trail(model: Model, results: pl.DataFrame, kind: str, points: int) -> list[Json]:
    """The ratings of the teams that had played lately, after some evenly spaced match days."""
    if results.is_empty():
        return []
    days, rows, done = results["date"], [], 0
    first = max(days[0], days[-1] - _SPANS[kind])
    marks = [first + (days[-1] - first) * k / points for k in range(1, points + 1)]
    for end in sorted({int((days <= mark).sum()) for mark in marks}):
        model, done = walk(model, results[done:end])[0], end
        rated = model.ratings(days[end - 1]).filter(
            pl.col("last_played") > days[end - 1] - _SPANS[kind] / 2
        )
        rows += plain(rated.select("team", "rating", "^sd$", date=days[end - 1]))
    return rows
