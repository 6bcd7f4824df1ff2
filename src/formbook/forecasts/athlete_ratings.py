"""A pool's athletes as a race model rates them."""

from typing import Any

import polars as pl

from formbook.competitions.race_format import RaceSection
from formbook.errors import FormbookError, some_of
from formbook.pools import start_lists
from formbook.pools.history import Request
from formbook.pools.provenance import Provenance
from formbook.pools.race_history import RaceHistory, load, races_given
from formbook.races import squads
from formbook.races.model import RaceModel, Rating

_APART = (
    "These athletes race in separate circuits, which the results do not connect. Each circuit is "
    "ranked on its own, and ratings compare only within it."
)


def athlete_ratings(
    pool: str | None, request: Request, model: Any, discipline: str | None, idle: bool
) -> tuple[pl.DataFrame, list[str], Provenance]:
    found = load(pool, races_given(request), request.as_of)
    fitted = found.fit(model)
    return *rate_athletes(found, fitted, discipline, idle), found.provenance(fitted)


def rate_athletes(
    found: RaceHistory, fitted: RaceModel, discipline: str | None, idle: bool = False
) -> tuple[pl.DataFrame, list[str]]:
    """The athletes of each sex and circuit, best first, as they stood after the last result."""
    name = start_lists.discipline_named(discipline, found)
    if not isinstance(fitted, Rating):
        raise FormbookError(f"The model {fitted.name} has no ratings. Use dynamic.")
    if found.results_to is None:
        raise FormbookError(f"There are no results to rate. {found.mend}")
    careers = found.attendance.careers if idle else found.active()
    doubtful = [name for name in careers["athlete"].to_list() if name in found.ended]
    doubtful = [name for name in doubtful if not found.ended[name].confirmed]
    if not idle:
        careers = careers.filter(~pl.col("athlete").is_in(doubtful))
    event = RaceSection(date=found.as_of or found.results_to, sex="Mixed", event=name)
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
        if found.sport.disciplines and not idle:  # elsewhere, anyone may run in few of the races
            others = found.attendance.never_in(name, rows["sex"][0])
            table = table.filter(~pl.col("athlete").is_in(others.implode()))
        table = table.sort("rating", "athlete", descending=True, nulls_last=True)
        tables.append(table.with_row_index("rank", 1))
        if discipline and (short := found.old_data(name, sex := rows["sex"][0])):
            whose = ", ".join(filter(None, (name, sex)))
            notes.append(f"{whose} ({short}) borrows from other disciplines.")
    table = pl.concat(tables).drop("first").rename({"last": "last_seen"})
    if doubtful:
        how = "Reported" if idle else "Not ranked, as they are reported"
        notes.append(f"{how} to have retired, but not confirmed: {some_of(doubtful, 12)}.")
    return table, list(dict.fromkeys(notes))
