"""Backtests, tuning, ratings and snapshots, for results of races."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from formbook.data import store
from formbook.data.athletes import Directory
from formbook.data.race_history import assemble, sport_of
from formbook.data.readers import Source
from formbook.data.readers.entries import read_entries
from formbook.data.readers.race_tables import Hints
from formbook.data.readers.races import read_races
from formbook.data.sports import Sport, sport_named
from formbook.data.store.kinds import RACES
from formbook.errors import FormbookError
from formbook.evaluation import race_tuning
from formbook.evaluation.points_calibration import Calibrated, calibrate
from formbook.evaluation.race_backtest import RaceBacktest, walks
from formbook.methods.points.model import Points
from formbook.pools import race_snapshot, racing, start_lists
from formbook.pools.provenance import Provenance
from formbook.pools.race_catalog import race_pools
from formbook.races import squads
from formbook.races.attendance import Attendance
from formbook.races.championship import Event
from formbook.races.dynamic import Dynamic
from formbook.races.model import Rating
from formbook.races.registry import MODELS, create
from formbook.work.sharing import Job

_APART = (
    "These athletes race in separate circuits, which the results do not connect. Each circuit is "
    "ranked on its own, and ratings compare only within it."
)


def backtest(
    results: Source | Sequence[Source],
    start: date,
    end: date | None,
    models: Sequence[Any],
    hints: Hints,
    teams: bool = False,
) -> Job[RaceBacktest]:
    sport, history = _history(results, hints)
    labelled = {
        str(choice) if isinstance(choice, str | Path) else choice.name: create(choice, sport)
        for choice in models
    }
    return walks(history, labelled, start, end, teams_of=sport if teams else None)


def tune(
    results: Source | Sequence[Source],
    model: Any,
    until: date | None,
    hints: Hints,
) -> race_tuning.TunedRaces | Calibrated:
    sport, history = _history(results, hints)
    if isinstance(initial := create(model, sport), Points):
        return calibrate(history, initial, until)
    if not isinstance(initial, Dynamic):
        raise FormbookError(
            f"Of the race models, dynamic and points are tuned, not {initial.name}."
        )
    return race_tuning.tune([(sport, history)], initial.parameters, until)


def ratings(
    pool: str | None,
    results: Source | Sequence[Source],
    as_of: date | None,
    model: Any,
    discipline: str | None,
    idle: bool,
    hints: Hints,
) -> tuple[pl.DataFrame, list[str], Provenance]:
    """The athletes of each sex and circuit, best first, as they stood after the last result."""
    found = racing.load(pool, read_races(results, hints), as_of)
    fitted, name = found.fit(model), start_lists.discipline_named(discipline, found)
    if not isinstance(fitted, Rating):
        raise FormbookError(f"The model {fitted.name} has no ratings. Use dynamic.")
    if found.results_to is None:
        raise FormbookError(f"There are no results to rate. {found.mend}")
    careers = found.attendance.careers if idle else found.attendance.active()
    event = Event(date=as_of or found.results_to, sex="Mixed", event=name)
    tables, notes = [], [*found.gaps(), *found.notes]
    everyone = squads.of(careers, found.directory).sort("sex", "athlete")
    everyone = pl.concat(
        rows.with_columns(
            circuit=pl.Series(found.circuits.numbers(rows["athlete"].to_list()), dtype=pl.Int32)
        )
        for rows in everyone.partition_by("sex")
    ).with_columns(pl.col("circuit").fill_null(1))
    apart = ["circuit"] * (everyone["circuit"].n_unique() > 1)
    notes += [_APART] * len(apart)
    for rows in everyone.sort("sex", "circuit", "athlete").partition_by("sex", "circuit"):
        rated = fitted.ratings(squads.at_event(rows, event, name).with_columns(category="sex"))
        table = (
            rows.select("athlete", "sex", "nation", *apart).hstack(rated).join(careers, "athlete")
        )
        table = table.sort("rating", "athlete", descending=True, nulls_last=True)
        tables.append(table.with_row_index("rank", 1))
        if discipline and (short := found.old_data(name, sex := rows["sex"][0])):
            whose = ", ".join(filter(None, (name, sex)))
            notes.append(f"{whose} ({short}) borrows from other disciplines.")
    table = pl.concat(tables).drop("first").rename({"last": "last_seen"})
    return table, list(dict.fromkeys(notes)), found.provenance(fitted)


def snapshot(
    files: Source | Sequence[Source], pool: str, out: Path, rosters: dict[date, Source]
) -> None:
    """Athletes on a roster count as active on its date, whether or not they have results then."""
    sport, directory = sport_named(pool) or Sport(), Directory()
    history = assemble(read_races(files), sport, directory)
    attendance = Attendance().after(history)
    for day, roster in rosters.items():
        entered = directory.link_entries(read_entries(roster).with_columns(date=day))
        attendance = attendance.seen(entered.join(attendance.careers, "athlete", "semi"))
    models = [create(name, sport) for name in MODELS]
    race_snapshot.write(out, history, directory, attendance, models)


def listing() -> list[tuple[str, int, int, date | None]]:
    """Each race pool's name, athletes, stored results and last result."""
    rows = []
    for pool in race_pools():
        stored, shipped = store.visible(pool, RACES.name), race_snapshot.shipped(pool)
        athletes = shipped.attendance.careers.height if shipped else stored["athlete"].n_unique()
        ends = [*stored["date"].sort().tail(1), *([shipped.results_to] if shipped else [])]
        rows.append((pool, athletes, stored.height, max(ends, default=None)))
    return rows


def _history(results: Source | Sequence[Source], hints: Hints) -> tuple[Sport, pl.DataFrame]:
    tables = read_races(results, hints)
    return (sport := sport_of(tables)), assemble(tables, sport)
