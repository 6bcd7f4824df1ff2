"""A competition's matches as a site lists them, each with its grid of scores and its causes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from formbook.api.lab.fixture_lists import of_season
from formbook.api.matches import explaining
from formbook.api.plain import plain
from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.simulations.workings import Workings
from formbook.api.tournaments.forecast import TournamentForecast
from formbook.arrays import Floats
from formbook.competitions.leagues.season import Season
from formbook.competitions.progress import Meeting, Progress
from formbook.evaluation.stages import stage_of
from formbook.goals.scores import Rates, ScoreDistribution, outcome_chances
from formbook.site.charts.subjects import OUTCOMES
from formbook.site.figures import Json, month


def of_tournament(worked: Workings[TournamentForecast, Progress]) -> list[Json]:
    meetings = worked.state.meetings()
    listed = {(row["m"], row["leg"] - 1): row for row in plain(worked.forecast.matches)}
    coming = [row for row, meeting in enumerate(meetings) if not meeting.result]
    causes = dict(zip(coming, _causes(worked, coming), strict=True))
    fixtures = []
    for row, (m, grid) in enumerate(
        zip(meetings, _grids(worked, range(len(meetings))), strict=True)
    ):
        facts = listed[m.number, m.leg]
        leg = f", leg {m.leg + 1}" if m.stage and m.stage.rules.legs > 1 else ""
        fixtures.append(
            facts
            | {
                "stage": m.stage.title if m.stage else "Groups",
                "label": m.stage.title + leg if m.stage else f"Group {facts['group']}",
                "knockout": m.stage is not None,
                "date_estimated": False,
                **_after_90_minutes(m, worked.state),
                "grid": grid,
                "explanation": causes.get(row),
                "row": row,
            }
        )
    return sorted(fixtures, key=lambda each: (each["date"] or "9", each["time"] or "", each["m"]))


def of_league(worked: Workings[SeasonForecast, Season]) -> list[Json]:
    season, fixtures = worked.state, []
    played = of_season(worked.history, season).played
    rows = played["row"].to_numpy()
    parts = [
        (w, f.forecasts.take(rows), worked.beliefs(f).scores) for w, f in worked.fitted.components
    ]
    for result, grid in zip(played.iter_rows(named=True), _mixed(parts), strict=True):
        home, away = result["home_score"], result["away_score"]
        known = {"locked_score": f"{home}-{away}", "outcome": 1 - int(np.sign(home - away))}
        facts = _club_match(result["date"], result["home_team"], result["away_team"], grid)
        fixtures.append(facts | known | ({"host": None} if result["neutral"] else {}))

    left = [row for row, position in enumerate(season.remaining) if season.is_certain(position)]
    for row, grid, causes in zip(left, _grids(worked, left), _causes(worked, left), strict=True):
        match = season.matches[season.remaining[row]]
        more = {
            "explanation": causes,
            "date_estimated": match.estimated,
            "row": season.remaining[row],
        }
        fixtures.append(_club_match(match.date, match.home, match.away, grid) | more)
    return sorted(fixtures, key=lambda each: (each["date"] or "9", each["home"]))


def _club_match(day: Any, home: str, away: str, grid: Floats | None) -> Json:
    figures: list[Any] = [None] * 5
    if grid is not None:
        goals = np.arange(len(grid))
        figures = [*outcome_chances(grid[None])[0], goals @ grid.sum(1), goals @ grid.sum(0)]
    return {
        **plain(dict(zip((*OUTCOMES, "lam_home", "lam_away"), figures, strict=True))),
        **dict.fromkeys(("locked_score", "outcome", "shootout_winner", "explanation", "row")),
        "date": plain(day),
        "date_estimated": False,
        "stage": month(day) if day else "Not dated",
        "label": "",
        "knockout": False,
        "home": home,
        "away": away,
        "host": home,
        "grid": grid,
    }


def _after_90_minutes(meeting: Meeting, progress: Progress) -> Json:
    """The outcome that was forecast. Extra time after a second leg does not tell it."""
    if meeting.score is None:
        return {"outcome": None}
    stage, (home, away) = stage_of(meeting, progress.tournament), map(int, meeting.score.split("-"))
    if stage["played_on"]:
        return {"outcome": None if stage["second_leg"] else 1, "extra_time": True}
    return {"outcome": 1 - int(np.sign(home - away))}


def _grids(worked: Workings[Any, Any], rows: Sequence[int]) -> list[Floats | None]:
    beliefs = [(weight, worked.beliefs(part)) for weight, part in worked.fitted.components]
    return _mixed([(w, each.adjusted.rates.take(list(rows)), each.scores) for w, each in beliefs])


def _mixed(parts: Sequence[tuple[float, Rates, ScoreDistribution]]) -> list[Floats | None]:
    """Each match's grid over a model's components, or None where no forecast of it was kept."""
    known = np.flatnonzero(~np.isnan(np.sum([rates.mean[:, 0] for _, rates, _ in parts], axis=0)))
    grids: list[Floats | None] = [None] * len(parts[0][1].mean)
    if len(known):
        each = [weight * scores.grids(rates.take(known)) for weight, rates, scores in parts]
        size = max(grid.shape[1] for grid in each)
        total = np.sum([np.pad(g, [(0, 0), *[(0, size - g.shape[1])] * 2]) for g in each], axis=0)
        for row, grid in zip(known, total, strict=True):
            grids[row] = grid
    return grids


def _causes(worked: Workings[Any, Any], rows: list[int]) -> list[list[Json]]:
    """Each match's waterfall, without the adjustments that do not touch it."""
    if not rows:
        return []
    members = [explaining.steps(w, worked.beliefs(f), rows) for w, f in worked.fitted.components]
    found = explaining.waterfalls(members)
    return [[step for step in steps if abs(step["home_change"]) > 1e-9] for steps in found]
