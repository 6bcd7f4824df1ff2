"""A competition's matches as a site lists them, each with its grid of scores and its causes."""

from collections.abc import Iterator

import numpy as np

from formbook.arrays import Floats
from formbook.competitions.competition import Competition
from formbook.competitions.match import Match
from formbook.evaluation.stages import stage_of
from formbook.forecasts import explanation
from formbook.forecasts.match_chances import OUTCOMES
from formbook.forecasts.pipeline import Pipeline
from formbook.goals.scores import outcome_chances
from formbook.goals.sports import FOOTBALL
from formbook.results import plain
from formbook.site.charts.margins import lines_of
from formbook.site.figures import Json, group_title, month

_FIGURES = (*OUTCOMES, "lam_home", "lam_away")
_GRIDS_AT_ONCE = 32


def fixtures(pipeline: Pipeline, listed: list[Json]) -> list[Json]:
    """In date order, each with its position as `row`. `listed` are the `match_predictions`."""
    competition, matches = pipeline.competition, pipeline.progress.matches
    rows = [k for k, m in enumerate(matches) if m.certain and (not m.result or (m.score and m.day))]
    coming = [k for k in rows if not matches[k].result]
    causes = dict(zip(coming, _causes(pipeline, coming), strict=True))
    more = {(each["m"], each["leg"], each["home"], each["away"]): each for each in listed}
    found = [
        _facts(m, competition, figures)
        | ({} if competition.season else more[m.number, m.leg + 1, m.home, m.away])
        | {"explanation": causes.get(row), "row": row, "sport": pipeline.history.sport.name}
        for row, figures in zip(rows, _figures(pipeline, rows), strict=True)
        for m in [matches[row]]
    ]
    last = "home" if competition.season else "m"
    return sorted(found, key=lambda each: (each["date"] or "9", each.get("time") or "", each[last]))


def outline(competition: Competition) -> Json:
    """Fields of an `Edition`: its days, its hosts, and what a match is worth in its only table."""
    final = [leg.date for each in competition.knockouts[-1:] for leg in each.pairings[0].legs]
    rules = [stage.rules for stage in competition.tables]
    by_points = len(rules) == 1 and rules[0].tiebreaks[0] == "points"
    return {
        "start": None if competition.season else competition.start,
        "end": final[-1] if final else competition.spec.end,
        "hosts": competition.spec.hosts,
        "most_points": rules[0].points.span[1] if by_points else 0,
    }


def _figures(pipeline: Pipeline, rows: list[int]) -> Iterator[Json]:
    """Each match's chances, with football's grid. Grids of points are too large to keep."""
    of_football = pipeline.history.sport.is_football
    step = max(len(rows), 1) if of_football else _GRIDS_AT_ONCE
    for start in range(0, len(rows), step):
        for grid in _grids(pipeline, rows[start : start + step]):
            if grid is None:
                yield dict.fromkeys((*_FIGURES, "grid"))
                continue
            goals = np.arange(len(grid))
            figures = [*outcome_chances(grid[None])[0], goals @ grid.sum(1), goals @ grid.sum(0)]
            kept = {"grid": grid} if of_football else {"grid": None, "lines": lines_of(grid)}
            yield plain(dict(zip(_FIGURES, figures, strict=True))) | kept


def _facts(match: Match, competition: Competition, figures: Json) -> Json:
    stage, knockout = match.stage.title if match.stage else "", match.knockout
    leg = (
        f", {'leg' if knockout.rules.legs > 1 else 'game'} {match.leg + 1}"
        if knockout and knockout.rules.games > 1
        else ""
    )
    by_month = competition.is_long and not knockout
    group = "" if competition.season else group_title(match.group or "")
    return {
        **figures,
        **_after_90_minutes(match, competition),
        "date": plain(match.day),
        **match.doubts,
        "time": match.setting.time,
        "time_zone": match.setting.time and competition.spec.time_zone,
        "stage": (month(match.day) if match.day else "Not dated") if by_month else stage,
        "label": stage + leg if knockout else group,
        "knockout": knockout is not None,
        "round": knockout and knockout.key,
        "series": bool(knockout and knockout.rules.best_of > 1),
        "m": match.number,
        "home": match.home,
        "away": match.away,
        "host": match.host,
        "locked_score": match.score,
        "shootout_winner": match.result and match.result["shootout_winner"],
    }


def _after_90_minutes(match: Match, competition: Competition) -> Json:
    """The outcome that was forecast. Extra time after a second leg does not tell it."""
    if not match.goals:
        return {"outcome": None}
    if competition.spec.sport not in (None, FOOTBALL):  # whose chances include overtime
        return {"outcome": match.outcome, "extra_time": match.result and match.result["extra_time"]}
    if (stage := stage_of(match, competition))["played_on"]:
        return {"outcome": None if stage["second_leg"] else 1, "extra_time": True}
    return {"outcome": match.outcome}


def _grids(pipeline: Pipeline, rows: list[int]) -> list[Floats | None]:
    """Each match's grid over a model's members, or None where no forecast of it was kept."""
    rates = [member.rates.take(rows) for member in pipeline.members]
    known = np.flatnonzero(~np.isnan(np.sum([each.mean[:, 0] for each in rates], axis=0)))
    grids: list[Floats | None] = [None] * len(rows)
    if len(known):
        parts = zip(pipeline.weights, pipeline.members, rates, strict=True)
        each = [weight * member.scores.grids(own.take(known)) for weight, member, own in parts]
        size = max(grid.shape[1] for grid in each)
        total = np.sum([np.pad(g, [(0, 0), *[(0, size - g.shape[1])] * 2]) for g in each], axis=0)
        for row, grid in zip(known, total, strict=True):
            grids[row] = grid
    return grids


def _causes(pipeline: Pipeline, rows: list[int]) -> list[list[Json]]:
    """Each match's waterfall, without the adjustments that do not touch it."""
    if not rows:
        return []
    members = [
        explanation.steps(weight, member.model, member.adjusted, member.scores, rows)
        for weight, member in zip(pipeline.weights, pipeline.members, strict=True)
    ]
    found = explanation.waterfalls(members)
    return [[step for step in steps if abs(step["home_change"]) > 1e-9] for steps in found]
