"""Forecasting a championship: every event, and the medal table."""

from datetime import date
from typing import cast

import polars as pl

from formbook.data.matches import place
from formbook.data.readers.races.entries import read_entries
from formbook.data.sports import sport_named
from formbook.errors import FormbookError, did_you_mean, some_of
from formbook.forecasts.championship_result import ChampionshipForecast
from formbook.forecasts.medal_table import play
from formbook.forecasts.race_spec import LineupSpec
from formbook.forecasts.race_stages import RaceStage, prepare
from formbook.forecasts.spec import ForecastSpec
from formbook.notes import Note, Remedy, option
from formbook.pools.catalog import pool_named
from formbook.pools.race_checks import check_starters
from formbook.pools.race_history import RaceHistory, load, races_given
from formbook.pools.start_lists import link_entries
from formbook.races import squads
from formbook.races.championship import Championship, Event
from formbook.races.registry import ModelChoice

_UNANNOUNCED = Note(
    "Squads are each nation's athletes active in the latest season of results; retirements and "
    "injuries since are not known.",
    Remedy("Change them with {}, {} or {}.", *map(option, ("--roster", "--squad", "--without"))),
)

Pools = dict[str | None, RaceHistory]


def forecast_championship(spec: ForecastSpec) -> ChampionshipForecast:
    championship, pool, as_of = spec.checked().format, spec.pool, spec.cutoff
    assert isinstance(championship, Championship)
    run, given = spec.run, races_given(spec.request)
    if pool:
        championship = championship.model_copy(update={"pool": pool})
    programme = [
        event.model_copy(update={"pool": pool_named(event.pool) or event.pool})
        for event in championship.programme()
    ]
    names = list(dict.fromkeys(event.pool for event in programme))
    if None in names and (len(names) > 1 or not given):
        raise FormbookError(
            f"{championship.title}: which sport is this? Give --pool, or results with --results."
        )
    pools = {name: load(name, _own(given, name, names), as_of) for name in names}
    notes: list[str] = []
    lists = squads_for(spec, pools, notes)
    models = {name: each.fit(cast(ModelChoice, run.model)) for name, each in pools.items()}

    def stage_of(event: Event) -> RaceStage:
        history = pools[event.pool]
        quota = championship.quota or history.sport.quota
        return RaceStage(event, history, models[event.pool], lists[event.pool], quota)

    stages = prepare([stage_of(event) for event in programme])
    coming = [stage for stage in stages if stage.entrants]
    left_out = dict.fromkeys(championship.unscheduled, "no programme")
    left_out |= {stage.event.title: stage.left_out for stage in stages if stage.left_out}
    if all(stage.left_out for stage in stages):
        reasons = "; ".join(f"{title}: {why}" for title, why in list(left_out.items())[:3])
        raise FormbookError(f"No event can be forecast ({reasons}). Check --pool and --as-of.")
    notes[:0] = [note for each in pools.values() for note in (*each.gaps(), *each.notes)]
    notes += [stage.note for stage in stages if stage.note] + _overdue(coming) + _old_data(coming)
    if spec.roster is None and coming:
        notes.append(_UNANNOUNCED)
    events, medals = play([stage for stage in stages if not stage.left_out], run)
    made = [each.provenance(models[name], run.seed) for name, each in pools.items()]
    return ChampionshipForecast(
        championship.title, events, medals, left_out, run.sims, championship.caveats, made, notes
    )


def _own(
    given: list[pl.DataFrame], pool: str | None, pools: list[str | None]
) -> list[pl.DataFrame]:
    """Where several sports share a championship, each result goes to the one of its discipline."""
    sports = {name: sport_named(name) for name in pools}
    if len(pools) == 1:
        return given
    tables = []
    for table in given:
        owners = {
            title: next((name for name, s in sports.items() if s and s.find(title)), "")
            for title in table["discipline"].unique()
        }
        owner = pl.col("discipline").replace_strict(owners)
        for row in table.filter(owner == "").iter_rows(named=True):
            raise FormbookError(
                f'{place(row)}: "{row["discipline"]}" is no discipline of '
                f"{' or '.join(map(str, pools))}. Name it as the programme does."
            )
        tables.append(table.filter(owner == pool))
    return tables


def squads_for(
    spec: ForecastSpec | LineupSpec, pools: Pools, notes: list[str]
) -> dict[str | None, pl.DataFrame]:
    """Each pool's active athletes, changed by the user's roster, squads and absentees."""
    lists = {
        name: squads.of(pool.attendance.active(), pool.directory) for name, pool in pools.items()
    }
    for source, whole in ((spec.roster, True), (spec.squad, False)):
        if source is None:
            continue
        entered = read_entries(source, spec.dates, spec.columns, spec.encoding)
        for name, rows in _by_pool(entered, pools).items():
            pool = pools[name]
            check_starters(rows, name)
            new = squads.listed(link_entries(rows, pool.directory), pool.directory, pool.sport)
            lists[name] = new if whole else squads.replacing(lists[name], new)
            notes += pool.strangers(new)
    for absent in [spec.without] if isinstance(spec.without, str) else spec.without:
        found = [(n, a) for n, pool in pools.items() for a in pool.directory.candidates(absent)]
        if not found:
            everyone = (name for table in lists.values() for name in table["athlete"])
            hint = did_you_mean(absent, everyone) or " Give the full name."
            raise FormbookError(f'--without "{absent}": there is no such athlete.{hint}')
        for name, athlete in found:
            lists[name] = squads.without(lists[name], athlete)
    return lists


def _by_pool(rows: pl.DataFrame, pools: Pools) -> dict[str | None, pl.DataFrame]:
    """Each row goes to the sport of its discipline or athlete, else to that of the row above."""
    if len(pools) == 1:
        return {next(iter(pools)): rows}

    def owner(athlete: str, title: str | None) -> str | None:
        fitting = (
            name
            for name, pool in pools.items()
            if (pool.sport.find(title) if title else pool.directory.candidates(athlete))
        )
        return next(fitting, None)

    owners = pl.Series(
        [owner(*row) for row in rows.select("athlete", "discipline").rows()], dtype=pl.String
    )
    owners = owners.forward_fill().backward_fill().fill_null(next(iter(pools)))
    return {name: rows.filter(owners == name) for name in owners.unique(maintain_order=True)}


def _overdue(coming: list[RaceStage]) -> list[str]:
    past = [s.event.title for s in coming if s.event.date < (s.history.results_to or date.min)]
    mend = Remedy("Give their results, or hide the later ones with {}.", option("--as-of"))
    return [Note(f"Forecast with hindsight of later races: {some_of(past)}.", mend)] if past else []


def _old_data(coming: list[RaceStage]) -> list[str]:
    old = [
        f"{stage.event.title} ({short})"
        for stage in coming
        if not stage.discipline.legs
        if (short := stage.history.old_data(stage.discipline.name, stage.event.sex))
    ]
    opening = "With old data, so borrowing from other disciplines and less certain"
    return [f"{opening}: {'; '.join(old)}."] if old else []
