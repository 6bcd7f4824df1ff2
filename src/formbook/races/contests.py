"""From a programme to what must be simulated: each event is held, to come, or left out."""

from dataclasses import dataclass, field
from datetime import timedelta

import polars as pl

from formbook.data.races import INDIVIDUAL
from formbook.data.sports import Discipline, Sport
from formbook.races import squads
from formbook.races.attendance import Attendance
from formbook.races.championship import Event
from formbook.races.medals import Contest
from formbook.races.model import RaceModel, Simulating
from formbook.races.teams.events import Teams, forecasts_teams, line_ups

_MOVED = timedelta(days=3)  # how far outside its dates a race may have been held
_FORTNIGHT = timedelta(days=21)  # a longer programme is a season, with many races of a kind
_ORDER_KNOWN = 10  # placed athletes, below which a typed result cannot set a pursuit's field


@dataclass(frozen=True)
class Entrants:
    """One sport's part in a championship."""

    sport: Sport
    model: RaceModel
    attendance: Attendance
    results: pl.DataFrame
    squads: pl.DataFrame
    quota: int


@dataclass
class Plan:
    """One event. It has a result, or a start list, or a reason to be left out."""

    event: Event
    discipline: Discipline
    result: pl.DataFrame | None = None
    start_list: pl.DataFrame | None = None
    contest: Contest | None = None  # when the model simulates
    teams: Teams | None = None
    left_out: str | None = None
    notes: list[str] = field(default_factory=list)


def plan(programme: list[Event], entrants: dict[str | None, Entrants]) -> list[Plan]:
    plans = [Plan(event, entrants[event.pool].sport.discipline(event.event)) for event in programme]
    _find_results(plans, entrants)
    # Of two events on one day, a pursuit comes second.
    plans.sort(key=lambda each: (each.event.date, bool(each.discipline.follows)))
    for number, each in enumerate(plans):
        if each.result is None:
            _prepare(each, plans[:number], entrants[each.event.pool])
    return plans


def _find_results(plans: list[Plan], entrants: dict[str | None, Entrants]) -> None:
    """Pair events with races of their kind, nearest date first."""
    first, last = plans[0].event.date, plans[-1].event.date
    pairs = []
    for number, each in enumerate(plans):
        event = each.event
        start, end = (first, last) if last - first <= _FORTNIGHT else (event.date, event.date)
        races = entrants[event.pool].results.filter(
            pl.col("discipline") == each.discipline.name,
            pl.col("category").fill_null(event.sex) == event.sex,
            pl.col("date").is_between(min(start, event.date - timedelta(1)), end + _MOVED),
        )
        for race in races.partition_by("race_id"):
            pairs.append((abs(race["date"][0] - event.date), number, race["race_id"][0], race))
    taken = set()
    for _, number, race_id, race in sorted(pairs, key=lambda pair: pair[:3]):
        each = plans[number]
        if each.result is None and (each.event.pool, race_id) not in taken:
            each.result = race
            taken.add((each.event.pool, race_id))


def _prepare(each: Plan, earlier: list[Plan], entrants: Entrants) -> None:
    event, discipline, sport = each.event, each.discipline, entrants.sport
    last = entrants.attendance.last_held(discipline.name, event.sex)
    if last and last >= event.date:
        each.left_out = "the ratings already know later races, and its result was not given"
    elif discipline not in sport.disciplines and last is None:
        each.left_out = "no history"
    elif discipline.legs:
        _prepare_teams(each, entrants)
    else:
        _prepare_race(each, earlier, entrants)


def _candidates(each: Plan, entrants: Entrants, discipline: str, sex: str) -> pl.DataFrame:
    known = (entrants.squads, entrants.attendance, entrants.sport)
    return squads.candidates(*known, each.event, discipline, sex, entrants.quota)


def _prepare_race(each: Plan, earlier: list[Plan], entrants: Entrants) -> None:
    event, discipline = each.event, each.discipline
    same = [p for p in earlier if (p.event.pool, p.event.sex) == (event.pool, event.sex)]
    parent = next((p for p in reversed(same) if p.discipline.name in discipline.follows), None)
    quota: int | None = entrants.quota
    limit, follows = discipline.field, None
    if parent and parent.result is not None and parent.result["place"].count() >= _ORDER_KNOWN:
        rows, quota, limit = _qualified(each, parent.result, entrants), None, None
    elif parent and parent.contest and parent.start_list is not None:
        # Level start places tell the model that this is a pursuit. The simulation adds the order.
        rows = parent.start_list.with_columns(
            date=event.date, discipline=pl.lit(discipline.name), start_place=1
        )
        follows = sum(p.contest is not None for p in earlier[: earlier.index(parent)])
        limit = limit or rows.height
    else:
        rows = _candidates(each, entrants, discipline.name, event.sex)
        if limit and rows.height:
            rows = rows.with_columns(p_start=_held_to(limit))
        if parent and parent.result is not None:
            each.notes.append(
                f"The {parent.event.title} has under {_ORDER_KNOWN} places, so the "
                f"{event.title} is forecast without its start order. Give the whole result."
            )
    if rows.is_empty():
        each.left_out = "no athletes"
        return
    each.start_list = rows
    if isinstance(entrants.model, Simulating):
        table = rows.select(
            "athlete", "spelled", "nation", "available", "named", members=pl.concat_list("athlete")
        )
        each.contest = Contest(
            _key(event), table, entrants.model.outlook(rows), quota, limit, follows
        )


def _qualified(each: Plan, result: pl.DataFrame, entrants: Entrants) -> pl.DataFrame:
    """A pursuit's real start list, less those since taken out of the squads."""
    rows = result.filter(INDIVIDUAL, pl.col("place") <= (each.discipline.field or result.height))
    rows = rows.with_columns(
        start_place="place", gap=pl.col("time") - pl.col("time").min(), bib=None
    )
    out = entrants.squads.filter(pl.col("p_start") == 0)["athlete"]
    rows = rows.filter(~pl.col("athlete").is_in(out.implode())).sort("nation", "athlete")
    start_list = squads.at_event(rows, each.event, each.discipline.name)
    return start_list.with_columns(p_start=1.0, available=1.0, named=True)


def _held_to(limit: int) -> pl.Expr:
    return pl.col("available") * (limit / pl.col("available").sum()).clip(0, 1)


def _prepare_teams(each: Plan, entrants: Entrants) -> None:
    model, event = entrants.model, each.event
    if not forecasts_teams(model):
        each.left_out = f"the model {model.name} does not forecast teams"
        return
    known = (entrants.squads, entrants.attendance, entrants.sport)
    by_leg = squads.by_leg(*known, event, entrants.quota)
    if (
        any(leg.is_empty() for leg in by_leg)
        or (rows := line_ups(model, entrants.sport, by_leg)).is_empty()
    ):
        each.left_out = "no nation has enough athletes"
        return
    each.start_list, each.teams = rows, Teams(model, entrants.sport, rows)
    if each.teams.outlook:
        table = each.teams.entrants.with_columns(available=1.0, named=True)
        each.contest = Contest(_key(event), table, each.teams.outlook)


def _key(event: Event) -> str:
    return f"{event.pool}/{event.date}/{event.title}"
