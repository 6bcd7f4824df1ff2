"""A tournament or a league season as one list of matches, played and to come."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from formbook.api.fixtures.meetings import forecast_meetings, resumes
from formbook.api.opening import open_competition
from formbook.competitions.leagues.season import Season
from formbook.competitions.tiers import with_tiers
from formbook.data.matches import HAS_RESULT
from formbook.data.readers import Source
from formbook.evaluation.stages import STAGES, stage_of
from formbook.goals.scores import Rates
from formbook.pools.fitting import Fit
from formbook.pools.history import History, Request
from formbook.pools.seasons import SeasonRequest

# `fixture` tells one meeting of two teams from another, whatever its date turns out to be.
_FIXTURE = pl.Schema(
    {"fixture": pl.String(), "date": pl.Date(), "home_team": pl.String(), "away_team": pl.String()}
)
_PLAYED = pl.Schema({"row": pl.UInt32(), "fixture": pl.String(), **STAGES})


@dataclass(frozen=True)
class FixtureList:
    title: str
    history: History
    played: pl.DataFrame  # the history's own rows, with `row`, `fixture` and the `STAGES`
    coming: pl.DataFrame  # those whose teams are certain
    rates: Callable[[Fit], Rates]  # of the coming matches

    @property
    def key(self) -> str:
        return f"{self.history.pool or ''}/{self.title}"


def open_fixtures(
    competition: Source,
    request: Request,
    season: str | None,
    division: str | None,
    stage: str | None,
) -> FixtureList:
    history, league, _ = open_competition(
        competition, request, SeasonRequest(season, division, stage)
    )
    return of_season(history, league) if league else of_tournament(history)


def of_tournament(history: History) -> FixtureList:
    cup, meetings = history.progress[0].tournament, history.progress[0].meetings()
    coming = [m for m in meetings if not m.result]
    played = [
        {"row": m.result["row"], "fixture": f"{m.number}.{m.leg}", **stage_of(m, cup)}
        for m in meetings
        if m.result
    ]

    def rates(fitted: Fit) -> Rates:
        on = resumes(cup, fitted)
        model = with_tiers(fitted.model, cup.spec.tiers, on)
        return forecast_meetings(fitted, coming, cup.label, on, model)

    fixtures = [(f"{m.number}.{m.leg}", m.day, m.home, m.away) for m in coming]
    listed = pl.DataFrame(fixtures, _FIXTURE, orient="row")
    return FixtureList(cup.spec.title, history, _rows(history, played), listed, rates)


def of_season(history: History, season: Season) -> FixtureList:
    """A league's stages are its months. A match that was forfeited unplayed has no row."""
    results = history.matches.with_row_index("row").filter(HAS_RESULT)
    rows = {tuple(match): row for row, *match in results.select("row", *[*_FIXTURE][1:]).rows()}
    visits, played, coming = Counter[tuple[str, str]](), [], {}
    left = {k for k in season.remaining if season.is_certain(k)}
    by_date = sorted(
        enumerate(season.matches), key=lambda m: (not m[1].score, m[1].date or date.max)
    )
    for k, match in by_date:
        visits[match.home, match.away] += 1
        fixture = f"visit {visits[match.home, match.away]} to {match.home}"
        if k in left:
            coming[k] = (fixture, match.date, match.home, match.away)
        elif match.score and (row := rows.get((match.date, match.home, match.away))) is not None:
            stage = {"competition": season.title, "stage": f"{match.date:%Y-%m}"}
            played.append({"row": row, "fixture": fixture, **stage})
    return FixtureList(
        season.title,
        history,
        _rows(history, played),
        pl.DataFrame([*coming.values()], _FIXTURE, orient="row"),
        lambda fitted: fitted.model.rates(season.fixtures([*coming])),
    )


def _rows(history: History, played: list[dict[str, Any]]) -> pl.DataFrame:
    rows = history.matches.drop("stage").with_row_index("row")
    return rows.join(pl.DataFrame(played, _PLAYED), "row").sort("date", "row")
