"""Gathering all that a competition's pages show."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path

from formbook.competitions.batches import PATHS
from formbook.data import journal
from formbook.data.readers import Source
from formbook.data.readers.dates import latest_today
from formbook.data.shipped import CATALOG
from formbook.errors import FormbookError
from formbook.evaluation import scorecards
from formbook.evaluation.audits.audit import MIN_SIMS, audit
from formbook.evaluation.tuning_years import tuned_until
from formbook.forecasts.arguments import several
from formbook.forecasts.championships import run_championship
from formbook.forecasts.market import towards_market
from formbook.forecasts.pipeline import Pipeline
from formbook.forecasts.ratings import RatingsSpec, rate_fit
from formbook.forecasts.report import report
from formbook.forecasts.spec import FILES, ForecastSpec
from formbook.forecasts.tables import standings
from formbook.goals.registry import is_resumable
from formbook.notes import findings
from formbook.pools.fitting import fit
from formbook.pools.history import Request, load
from formbook.pools.staleness import overdue
from formbook.results import plain
from formbook.site import pool_ratings, track_record
from formbook.site.bracket import bracket
from formbook.site.earlier_days import EarlierDays
from formbook.site.edition import Edition
from formbook.site.figures import Json, words
from formbook.site.fixtures import fixtures, outline
from formbook.site.match_minutes import timelines
from formbook.site.privacy import without_folders
from formbook.site.race_facts import racing
from formbook.site.simulator.data import SimulatorData
from formbook.work.parallel import ahead

Log = str | PathLike[str] | None

_MANY_MATCHES = (
    120  # to come, beyond which an audit's scenarios get one batch of paths, and not two
)


def edition_of(
    spec: ForecastSpec,
    credit: str,
    audited: bool,
    decisions: Log,
    events: Sequence[Source] = (),
) -> Edition:
    """`decisions` is a log of the publisher's own experiments. `events` are goals and cards."""
    if pool_ratings.is_pool(spec):
        return _of_pool(spec, credit, decisions)
    if spec.of_races:
        return _of_races(spec, credit, decisions)
    # The timeline, the scorecard and the audit are of the model's own forecast, never a market's.
    own = Pipeline(spec.changed(market=(), market_weight=None), pre_match=True)
    # Other models may be slow to refit, or unsafe to share between threads.
    shared = is_resumable(own.fit.model) and not spec.scheduler
    with ahead(own.run.threads if shared else 1) as start:
        track = start(partial(track_record.of_pool, own.history, own.fit, spec.model))
        earlier = EarlierDays(own, start)
        unmoved, competition, main = report(own), own.competition, own.competition.main
        moved = towards_market(own, spec) if spec.checked().has_market else None
        varied = _audit(own) if audited and not own.progress.finished else None
        past, (record, ratings) = earlier.fields(unmoved), track()
    pipeline, forecast = moved or (own, unmoved)
    summary = without_folders(forecast.to_dict())
    matches = fixtures(pipeline, summary["match_predictions"])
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
        **past,
        **without_folders({"notes": forecast.notes, "caveats": forecast.caveats}),
        overdue="".join(findings(overdue(own.history, own.loaded.progress))),
        ratings=[row for row in ratings if row["team"] in competition.index],
        scorecard=_scorecard(own),
        record=record,
        pool_ratings=pool_ratings.of_teams(own.history, own.fit, competition.teams),
        audit=varied,
        matchday=summary.get("matchday") or [],
        decisions=_decisions(decisions or usual),
        timelines=timelines(pipeline, events),
        halved=bool(halves and main is not pipeline.tables.shown),
        **outline(competition),
    )


def _of_races(spec: ForecastSpec, credit: str, decisions: Log) -> Edition:
    medals, stages = run_championship(spec)
    games = without_folders(medals.to_dict())
    name = Path(spec.competition).stem if isinstance(spec.competition, str | PathLike) else ""
    return Edition(
        name or games["title"],
        date.today(),
        credit,
        games,
        **without_folders({"notes": medals.notes, "caveats": medals.caveats}),
        racing=racing(spec, stages),
        pool_ratings=pool_ratings.of_athletes(stages),
        race_tests=track_record.of_sports(games["provenances"]),
        decisions=_decisions(decisions),
    )


def _of_pool(spec: ForecastSpec, credit: str, decisions: Log) -> Edition:
    pool, reading = str(spec.competition), {name: getattr(spec, name) for name in FILES}
    history = load(pool, Request(several(spec.results), spec.cutoff, **reading))
    fitted = fit(history, spec.model)
    if not (rated := pool_ratings.of_teams(history, fitted)):
        raise FormbookError(
            f"{pool} has no ratings to show. It needs results, and --model dynamic or elo."
        )
    summary = rate_fit(RatingsSpec(pool), history, fitted)
    title = words(pool.replace("men-", "men's ").replace("-", " "))
    about = {"title": f"{title} ratings", "provenance": plain(summary.provenance)}
    return Edition(
        pool,
        date.today(),
        credit,
        without_folders(about),
        **without_folders({"notes": summary.notes}),
        record=track_record.of_pool(history, fitted, spec.model)[0],
        pool_ratings=rated,
        decisions=_decisions(decisions),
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


def _audit(pipeline: Pipeline) -> Json:
    batches = 1 if sum(not m.result for m in pipeline.progress.matches) > _MANY_MATCHES else 2
    sims = max(MIN_SIMS, min(pipeline.run.sims, batches * PATHS))
    spec = pipeline.spec.changed(sims=sims, simulation=None)
    return without_folders(audit(spec, None, ()).to_dict())


def _decisions(log: Log) -> list[Json]:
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
