"""Gathering all that a competition's pages show."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from formbook.data import journal
from formbook.data.readers import Source
from formbook.data.readers.dates import latest_today
from formbook.data.shipped import CATALOG
from formbook.errors import FormbookError
from formbook.evaluation import scorecards
from formbook.evaluation.audits.audit import MIN_SIMS, audit
from formbook.evaluation.tuning_years import tuned_until
from formbook.forecasts import changes
from formbook.forecasts.causes import with_causes
from formbook.forecasts.championships import run_championship
from formbook.forecasts.market import towards_market
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.report import report
from formbook.forecasts.result import Forecast
from formbook.forecasts.spec import ForecastSpec
from formbook.forecasts.tables import standings
from formbook.results import plain
from formbook.site import pool_ratings, track_record
from formbook.site.bracket import bracket
from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.fixtures import fixtures, outline
from formbook.site.privacy import without_folders
from formbook.site.racing import racing
from formbook.site.simulator.data import SimulatorData
from formbook.site.timelines import timelines
from formbook.work import progress

_AUDIT_SIMS = 10_000
_SIMS = 20_000  # for a point on a chart, whose noise is then under a pixel or two
_POINTS = {True: 16, False: 40}  # for a league, and for a tournament


def edition_of(
    spec: ForecastSpec,
    credit: str,
    audited: bool,
    decisions: str | PathLike[str] | None,
    events: Sequence[Source] = (),
) -> Edition:
    """`decisions` is a log of the publisher's own experiments. `events` are goals and cards."""
    if spec.of_races:
        medals, stages = run_championship(spec)
        games = without_folders(medals.to_dict())
        name = Path(spec.competition).stem if isinstance(spec.competition, str | PathLike) else ""
        edition = Edition(name or games["title"], date.today(), credit, games)
        tests = track_record.of_sports(games["provenances"])
        remarks = without_folders({"notes": medals.notes, "caveats": medals.caveats})
        edition = replace(
            edition, racing=racing(spec, stages), pool_ratings=pool_ratings.of_athletes(stages)
        )
        return replace(edition, **remarks, race_tests=tests, decisions=_decisions(decisions))

    # The timeline, the scorecard and the audit are of the model's own forecast, never a market's.
    own = Pipeline(spec.changed(market=(), market_weight=None), pre_match=True)
    unmoved, competition, main = report(own), own.competition, own.competition.main
    pipeline, forecast = towards_market(own, spec) if spec.checked().has_market else (own, unmoved)
    summary = without_folders(forecast.to_dict())
    matches = fixtures(pipeline, summary["match_predictions"])
    record, ratings = track_record.of_pool(pipeline.history, pipeline.fit, spec.model)
    usual = CATALOG / "decisions.jsonl" if pipeline.fit.model.name == "dynamic" else None
    usual = usual if pipeline.history.sport.is_football else None  # the tests were of football
    halves = main and main.halving.any()
    return Edition(
        forecast.name,
        date.today(),
        credit,
        summary,
        standings(pipeline.loaded, pipeline.tables).to_dict(),
        matches,
        forecast.settled,
        bracket(pipeline, forecast),
        SimulatorData.of(pipeline),
        **_timeline(own, unmoved),
        **without_folders({"notes": forecast.notes, "caveats": forecast.caveats}),
        ratings=[row for row in ratings if row["team"] in competition.index],
        scorecard=_scorecard(own),
        record=record,
        pool_ratings=pool_ratings.of_teams(own.history, own.fit, competition.teams),
        audit=_audit(own.spec) if audited and not pipeline.progress.finished else None,
        matchday=summary.get("matchday") or [],
        decisions=_decisions(decisions or usual),
        timelines=timelines(pipeline, events),
        halved=bool(halves and main is not pipeline.tables.shown),
        **outline(competition),
    )


def _scorecard(pipeline: Pipeline) -> Json | None:
    """There is none before the first result, in a scenario, or if no forecasts were kept."""
    if (pipeline.progress.results_to or date.max) > latest_today():
        return None
    try:
        card = scorecards.scorecard(pipeline)
    except FormbookError:
        return None
    tuned = tuned_until([pipeline.run.model], pipeline.history.kind)
    return card.to_dict() | {
        "in_tuning_years": scorecards.played_rows(pipeline)["date"][0] <= tuned
    }


def _audit(spec: ForecastSpec) -> Json:
    sims = max(MIN_SIMS, min(spec.run.sims, _AUDIT_SIMS))
    return without_folders(audit(spec.changed(sims=sims, simulation=None), None, ()).to_dict())


def _decisions(log: str | PathLike[str] | None) -> list[Json]:
    if log is None:
        return []
    if not Path(log).is_file():
        raise FormbookError(f"--decisions {log}: no such file. Check its name and folder.")
    entries = journal.entries(Path(log), {"event": str, "question": str})
    decided = [entry for entry in entries if entry["event"] == "decided"]
    for entry in decided:
        if not journal.has_shape(entry, {"verdict": str, "gates": list}) or not all(
            journal.has_shape(gate, {"evidence": str}) for gate in entry["gates"]
        ):
            raise FormbookError(f"{log}: the decision of {entry['at']} is damaged. Restore it.")
    return without_folders(plain(decided), inside=True)


def _timeline(pipeline: Pipeline, latest: Forecast) -> dict[str, Any]:
    """Fields of an `Edition`. A day that the ratings cannot be taken back to is left out."""
    if not (days := sorted({m.day for m in pipeline.progress.matches if m.score and m.day})):
        return {}
    league, season = pipeline.competition.is_long, pipeline.competition.season
    previous = next(day for day in days if day > days[-1] - timedelta(7 if league else 1))
    spaced = np.linspace(0, len(days) - 1, _POINTS[league], endpoint=False).round().astype(int)
    wanted = {days[k]: min(latest.sims, _SIMS) for k in spaced if days[k] < previous}
    wanted |= dict.fromkeys((days[0], previous), latest.sims)

    made: dict[date, Forecast] = {}
    moved = None
    with progress.stage("Forecasting earlier days") as stage:
        for day, sims in stage.count(sorted(wanted.items()), len(wanted)):
            try:
                earlier = changes.as_of(pipeline.spec, day, sims=sims, season=season)
                made[day] = report(earlier)
            except FormbookError:
                continue
            if day == previous:
                moved = with_causes(changes.between(made[day], latest).rows, earlier, pipeline)
    if not made:
        return {}

    def since(day: date) -> dict[str, Any] | None:
        moved = changes.between(made[day], latest).rows if day in made else None
        return None if moved is None else plain({"since": day, "rows": moved})

    return {
        "opening": without_folders(made[days[0]].to_dict()) if days[0] in made else None,
        "since_opening": since(days[0]),
        "movers": None if moved is None else plain({"since": previous, "rows": moved}),
        "trend": plain(changes.across(made | {days[-1] + timedelta(1): latest}).rows),
    }
