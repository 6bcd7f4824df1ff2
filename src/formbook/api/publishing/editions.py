"""Gathering all that a competition's pages show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from formbook.api import tabling
from formbook.api.audit import auditing
from formbook.api.forecasting import work_out
from formbook.api.lab import scorecards
from formbook.api.lab.fixture_lists import FixtureList, of_season, of_tournament
from formbook.api.plain import plain
from formbook.api.publishing import fixtures, sampling, track_record
from formbook.api.publishing.course import course
from formbook.api.seasons.forecast import SeasonForecast
from formbook.api.simulations import certainty
from formbook.api.simulations.workings import Workings
from formbook.api.tournaments.forecast import TournamentForecast
from formbook.api.trends import as_of
from formbook.competitions.leagues.season import Season
from formbook.competitions.progress import Progress
from formbook.data import journal
from formbook.data.readers import Source
from formbook.data.readers.checks import latest_today
from formbook.data.shipped import CATALOG
from formbook.errors import FormbookError
from formbook.evaluation.tuning_years import tuned_until
from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.privacy import without_folders

_AUDIT_SIMS = 10_000


class Brief(NamedTuple):
    competition: Source
    results: Source | Sequence[Source]
    options: Mapping[str, Any]  # of `forecast`
    credit: str
    audit: bool
    decisions: str | PathLike[str] | None


def edition_of(brief: Brief) -> Edition:
    worked = work_out(brief.competition, brief.results, **brief.options)
    if not isinstance(worked, Workings):
        name = Path(brief.competition).stem if isinstance(brief.competition, str | PathLike) else ""
        edition = Edition(
            name or worked.title,
            "championship",
            date.today(),
            brief.credit,
            without_folders(worked.to_dict()),
        )
        tests = track_record.of_sports(edition.forecast["provenances"])
        return replace(edition, race_tests=tests, decisions=_decisions(brief.decisions))

    if isinstance(worked.forecast, SeasonForecast):
        edition, listed = _of_league(worked, brief), of_season(worked.history, worked.state)
        options = {**brief.options, "season": worked.state.label}
    else:
        edition, listed = _of_tournament(worked, brief), of_tournament(worked.history)
        options = dict(brief.options)
    options.pop("as_of", None)

    def earlier(day: date, sims: int) -> Any:
        return as_of(brief.competition, brief.results, day, options | {"sims": sims})

    record, ratings = track_record.of_pool(worked.history, worked.fitted, worked.run.model)
    usual = CATALOG / "decisions.jsonl" if worked.fitted.model.name == "dynamic" else None
    return replace(
        edition,
        **course(worked.forecast, listed.played["date"].to_list(), earlier),
        ratings=[row for row in ratings if row["team"] in edition.team_pages],
        scorecard=_scorecard(listed, worked),
        record=record,
        audit=_audit(brief, worked) if brief.audit and not worked.state.finished else None,
        matchday=edition.forecast.get("matchday") or [],
        decisions=_decisions(brief.decisions or usual),
    )


def _of_tournament(worked: Workings[TournamentForecast, Progress], brief: Brief) -> Edition:
    cup, matches = worked.forecast, fixtures.of_tournament(worked)
    paths, bracket = sampling.of_tournament(worked, matches)
    return Edition(
        cup.name,
        "tournament",
        date.today(),
        brief.credit,
        without_folders(cup.to_dict()),
        tabling.of_tournament(worked.history, worked.run.seed).to_dict(),
        matches,
        cup.settled,
        bracket,
        paths,
        start=worked.state.tournament.start,
    )


def _of_league(worked: Workings[SeasonForecast, Season], brief: Brief) -> Edition:
    season, matches = worked.forecast, fixtures.of_league(worked)
    split = worked.state.rules.split
    return Edition(
        season.title,
        "league",
        date.today(),
        brief.credit,
        without_folders(season.to_dict()),
        tabling.of_season(worked.history, worked.state, [], worked.run.seed).to_dict(),
        matches,
        certainty.of_season(season.teams.to_dicts(), worked.state, worked.run.seed),
        paths=sampling.of_league(worked, matches),
        halved=bool(split and split.halve_points and not worked.state.split_on),
    )


def _scorecard(listed: FixtureList, worked: Workings[Any, Any]) -> Json | None:
    """There is none before the first result, in a scenario, or if no forecasts were kept."""
    if (listed.played["date"] > latest_today()).any():
        return None
    try:
        card = scorecards.judge(listed, worked.run.model).to_dict()
    except FormbookError:
        return None
    tuned = tuned_until([worked.run.model], worked.history.kind)
    return card | {"in_tuning_years": listed.played["date"][0] <= tuned}


def _audit(brief: Brief, worked: Workings[Any, Any]) -> Json:
    options = {
        key: v for key, v in brief.options.items() if key in signature(auditing.audit).parameters
    }
    options["sims"] = max(auditing.MIN_SIMS, min(worked.run.sims, _AUDIT_SIMS))
    return without_folders(auditing.audit(brief.competition, brief.results, **options).to_dict())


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
