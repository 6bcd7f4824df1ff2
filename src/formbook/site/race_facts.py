"""What a site shows of a competition of races beyond its forecast: venues, results and doubts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from formbook.competitions.competition import Competition
from formbook.data.races import INDIVIDUAL, STARTED
from formbook.data.sports import sport_named
from formbook.errors import FormbookError
from formbook.forecasts.spec import ForecastSpec
from formbook.notes import findings
from formbook.results import plain
from formbook.site.figures import Json

if TYPE_CHECKING:
    from formbook.forecasts.race_stages import RaceStage

_RESULTS, _WINS = 10, 5  # of each athlete


@dataclass(frozen=True)
class Racing:
    settings: Sequence[Json]  # of the forecast's events, in their order
    dates: tuple[str, str]  # the first and the last, with any events that are left out
    results: Mapping[str, Sequence[Json]]  # outside this competition, by athlete, latest first
    wins: Mapping[str, Sequence[Json]]  # in races of which only the winner is known
    gaps: Sequence[str]  # where the results stop short
    unconfirmed: Sequence[str]  # athletes who are reported to have retired
    announced: bool  # whether the publisher gave the squads
    earlier: Json | None  # the forecast of the morning of the last race day, rebuilt


def entrants(event: Json) -> list[Json]:
    return event.get("athlete_predictions") or event.get("team_predictions") or []


def sport_title(pool: str | None) -> str:
    sport = sport_named(pool)
    return sport.title if sport else ""


def racing(spec: ForecastSpec, stages: Sequence["RaceStage"]) -> Racing:
    coming = {stage.history.name: stage.history for stage in stages if stage.entrants}
    results, wins = _past(stages)
    assert isinstance(spec.format, Competition)
    days = [race.date.isoformat() for race in spec.format.races]
    return Racing(
        [_setting(stage) for stage in stages],
        (min(days), max(days)),
        _latest(results, _RESULTS),
        _latest(wins, _WINS),
        findings(note for pool in coming.values() for note in pool.gaps()),
        [name for pool in coming.values() for name, end in pool.ended.items() if not end.confirmed],
        spec.roster is not None,
        _earlier(spec, stages),
    )


def _setting(stage: "RaceStage") -> Json:
    event, discipline = stage.event, stage.discipline
    individual = stage.entrants and not discipline.legs
    return {
        "venue": event.venue,
        "country": event.country,
        "sport": sport_title(stage.history.name),
        "thin": stage.history.old_data(discipline.name, event.sex) if individual else None,
    }


def _past(stages: Sequence["RaceStage"]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Other individual races: those whose results are known, and those that have only a winner."""
    results, wins = [], []
    for name, pool in {stage.history.name: stage.history for stage in stages}.items():
        held = (s.result for s in stages if s.history.name == name and s.result is not None)
        known = pool.results.filter(INDIVIDUAL, STARTED)
        others = known.filter(~pl.col("race_id").is_in([race["race_id"][0] for race in held]))
        results.append(others.select("athlete", "date", "discipline", "venue", "place"))
        winners = pool.attendance.held.select("date", "discipline", athlete="winner")
        wins.append(winners.join(known, ["athlete", "date"], "anti"))
    return pl.concat(results), pl.concat(wins)


def _latest(rows: pl.DataFrame, most: int) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    ordered = rows.sort("date", "discipline", descending=True, maintain_order=True)
    for row in plain(ordered.group_by("athlete", maintain_order=True).head(most)):
        found.setdefault(row["athlete"], []).append(row)
    return found


def _earlier(spec: ForecastSpec, stages: Sequence["RaceStage"]) -> Json | None:
    """There is none before the first result, or if the ratings cannot be taken back so far."""
    from formbook.forecasts.championships import forecast_championship

    days = [stage.result["date"][0] for stage in stages if stage.result is not None]
    try:
        return forecast_championship(spec.changed(as_of=max(days))).to_dict() if days else None
    except FormbookError:
        return None
