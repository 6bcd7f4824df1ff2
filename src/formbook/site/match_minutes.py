"""Played matches' chances minute by minute, rebuilt from files of goals and red cards."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from formbook.competitions.match import Match
from formbook.competitions.stages.ties import first_leg_lead
from formbook.data.names import Names
from formbook.data.readers import Sheet, Source
from formbook.data.readers.matches.events import RED_CARD, Event, events_in, sheets_by_match
from formbook.errors import FormbookError, log, some_of
from formbook.forecasts.live_match import Sides
from formbook.forecasts.match_result import MatchForecast
from formbook.forecasts.match_timeline import replay
from formbook.forecasts.pipeline import Pipeline
from formbook.goals.markets import Markets
from formbook.results import plain
from formbook.site.figures import Json

_TIME_ZONES = (0, -1, 1)  # days by which two sources may date one match differently


def timelines(pipeline: Pipeline, sources: Sequence[Source]) -> dict[int, list[Json]]:
    """By a match's position. One whose goals do not make its score is named, and left out."""
    if not sources or not pipeline.history.sport.is_football:
        return {}
    names, spec = Names(pipeline.competition.teams, pipeline.history.pool), pipeline.spec
    played = {
        (match.day + timedelta(days), frozenset((match.home, match.away))): position
        for days in reversed(_TIME_ZONES)
        for position, match in enumerate(pipeline.progress.matches)
        if match.score and match.day
    }
    found, faults, listed = {}, [], set[int | None]()
    for source in sources:
        for day, home, away, sheet in sheets_by_match(
            source, names.find, spec.dates, spec.encoding
        ):
            position = played.get((day, frozenset((home, away))))
            listed.add(position)
            if position is None or position in found or not (game := _game(pipeline, position)):
                continue
            try:
                events = _events(sheet, game, (home, away), pipeline.progress.matches[position])
                found[position] = plain(replay(game, events).timeline)
            except FormbookError as fault:
                faults.append(f"{game.title} ({fault})")
    if faults:
        log.warning("No chart by the minute for %s.", some_of(faults, 3))
    absent = (pipeline.progress.matches[k] for k in sorted({*played.values()} - listed))
    if scored := [f"{m.home} {m.score} {m.away} ({m.day})" for m in absent if any(m.goals or ())]:
        mend = "If it should, check how it spells the teams, and its dates."
        log.warning("--events has no goals of %s. %s", some_of(scored, 3), mend)
    return found


def _events(sheet: Sheet, game: MatchForecast, teams: tuple[str, str], match: Match) -> list[Event]:
    """`teams` are in the file's order, which may not be the fixture's."""
    events = events_in(sheet, Sides(replace(game, home=teams[0], away=teams[1])).find, teams)
    if teams[0] != game.home:
        events = [e._replace(side=1 - e.side, score=e.score and e.score[::-1]) for e in events]
    sides = [event.side for event in events if event.kind != RED_CARD]
    if (goals := (sides.count(0), sides.count(1))) != match.goals:
        raise FormbookError(f"the goals in {sheet.name} make it {goals[0]}-{goals[1]}")
    if match.result and match.result["extra_time"]:
        return [event._replace(doubtful=False) for event in events]
    return events


def _game(pipeline: Pipeline, position: int) -> MatchForecast | None:
    """The forecast from before a match, unless a snapshot has kept none."""
    match, share = pipeline.progress.matches[position], pipeline.competition.spec.extra_time_share
    members = [
        (float(weight), Markets(member.rates.take([position]), member.scores, share))
        for weight, member in zip(pipeline.weights, pipeline.members, strict=True)
    ]
    if not (match.day and match.result) or any(np.isnan(m.rates.mean).any() for _, m in members):
        return None
    _, first = members[0]
    return MatchForecast(
        first.rates,
        first.scores,
        share,
        home=match.home,
        away=match.away,
        host=match.host,
        venue="",
        date=match.day,
        notes=[],
        provenance=pipeline.provenance,
        mixture=members if len(members) > 1 else (),
        extra_time=match.may_go_to_extra_time and match.result["extra_time"] is not False,
        first_leg_lead=first_leg_lead(pipeline.progress, match),
    )
