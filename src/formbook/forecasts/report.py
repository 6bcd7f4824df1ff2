"""From a pipeline's counts to the `Forecast` that a user gets."""

import numpy as np
import polars as pl

from formbook.competitions.match import DOUBTS
from formbook.compiled import prepare
from formbook.forecasts import match_chances, team_chances
from formbook.forecasts.matchday import open_ties
from formbook.forecasts.needs import needs
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.result import Forecast
from formbook.forecasts.tables import adjustments
from formbook.pools.fitting import fit

_GIVEN = {
    "condition": pl.String,
    "date": pl.Date,
    "home": pl.String,
    "away": pl.String,
    "p": pl.Float64,
    **dict.fromkeys(DOUBTS, pl.Boolean),
}


def report(pipeline: Pipeline) -> Forecast:
    prepare("matches")
    competition, progress, notes = pipeline.competition, pipeline.progress, pipeline.notes
    adjusted, adjuster, elo = pipeline.whole.adjusted, pipeline.adjuster, _elo(pipeline)
    teams, settled = team_chances.teams(pipeline, elo)
    coming = [k for k, match in enumerate(progress.matches) if match.certain and not match.result]
    sims = int(pipeline.tally.paths.sum())
    notes += pipeline.rarity
    forecast = Forecast(
        name=competition.name,
        title=competition.spec.title,
        season=competition.season,
        teams=teams,
        matches=match_chances.matches(pipeline, elo),
        places=team_chances.places(pipeline),
        zones=team_chances.zones(pipeline),
        opponents=team_chances.opponents(pipeline),
        finals=team_chances.finals(pipeline),
        stakes=match_chances.stakes(pipeline),
        needs=needs(progress, pipeline.tally, pipeline.endings),
        adjustments=adjustments(progress),
        rounds={stage.key: stage.title for stage in competition.road},
        prizes=list(competition.prizes),
        headline=competition.headline,
        settled=settled,
        simulation=pipeline.kind,
        sims=sims,
        seeds=pipeline.run.seeds,
        completed=sum(match.result is not None for match in progress.matches),
        remaining=sum(table.left for table in progress.tables.values()),
        made_on=pipeline.history.today,
        notes=notes,
        caveats=pipeline.loaded.caveats,
        provenance=pipeline.provenance,
        given=_given(pipeline),
        fixture_adjustments=adjusted.to_frame(coming) if adjuster.active else None,
    )
    return pipeline.news.close(forecast, adjusted, coming, open_ties(progress, teams, adjuster.on))


def _elo(pipeline: Pipeline) -> dict[str, float] | None:
    """The baseline's ratings, which stand beside a tournament's chances."""
    if pipeline.competition.season:
        return None
    fitted = pipeline.fit if pipeline.fit.model.name == "elo" else fit(pipeline.history, "elo")
    return dict(fitted.model.ratings(pipeline.adjuster.on).select("team", "rating").iter_rows())


def _given(pipeline: Pipeline) -> pl.DataFrame | None:
    """Each condition, with its match and its chance if those before it hold."""
    given, passed = pipeline.progress.given, pipeline.tally.passed
    if not (given or pipeline.placings):
        return None
    prior = np.array([[weight] for weight, _ in pipeline.fit.components])
    together = np.cumprod([[1, *m.posterior.chances] for m in pipeline.members], axis=1) * prior
    chances = together.sum(axis=0)[1:] / together.sum(axis=0)[:-1]
    rows: list[tuple[object, ...]] = [
        (str(m.given), m.day, m.home, m.away, p, *m.doubts.values())
        for m, p in zip(given, chances, strict=True)
    ]
    shares = passed[1:] / passed[:-1]
    rows += [
        (str(each), None, None, None, p, *[False] * len(DOUBTS))
        for each, p in zip(pipeline.placings, shares, strict=True)
    ]
    return pl.DataFrame(rows, _GIVEN, orient="row")
