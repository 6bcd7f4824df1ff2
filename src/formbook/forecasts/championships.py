"""The steps of a forecast for a competition of races: load, fit, enter, simulate and report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import cast

import polars as pl

from formbook import compiled
from formbook.competitions.batches import run_batches
from formbook.competitions.competition import Competition
from formbook.competitions.conditions import tidied
from formbook.competitions.placings import rarity
from formbook.competitions.race_format import RaceSection
from formbook.data.matches import place
from formbook.data.races import RACE
from formbook.data.readers.races.entries import read_entries
from formbook.data.readers.races.standings import read_standings
from formbook.data.sports import sport_named
from formbook.errors import FormbookError, did_you_mean, some_of
from formbook.forecasts import race_chances
from formbook.forecasts.arguments import several
from formbook.forecasts.race_rankings import link_standings, points_of, rankings
from formbook.forecasts.race_spec import LineupSpec
from formbook.forecasts.race_stages import RaceStage, prepare
from formbook.forecasts.result import Forecast
from formbook.forecasts.spec import ForecastSpec
from formbook.notes import Note, Remedy, option
from formbook.pools.catalog import pool_named
from formbook.pools.race_checks import check_starters, sport_of_athletes
from formbook.pools.race_history import RaceHistory, load, races_given
from formbook.pools.start_lists import link_entries
from formbook.races import squads
from formbook.races.placings import read_race_placing
from formbook.races.registry import ModelChoice
from formbook.races.stages import RaceSimulation, Stage

_UNANNOUNCED = Note(
    "Squads are the athletes active in the latest season of results, less the careers known to "
    "have ended. Injuries, and most retirements, are not known.",
    Remedy("Change them with {}, {} or {}.", *map(option, ("--roster", "--squad", "--without"))),
)

_LONG, _SEASON_SIMS = 20, 4000  # a season of more races than that is played so often by default

Pools = dict[str | None, RaceHistory]


def forecast_championship(spec: ForecastSpec) -> Forecast:
    return run_championship(spec)[0]


def run_championship(spec: ForecastSpec) -> tuple[Forecast, list[RaceStage]]:
    """The forecast, and the stage of each of its events."""
    competition, run = spec.checked().format, spec.run
    assert isinstance(competition, Competition)
    rules, (given, standings) = competition.spec, _given(spec, competition)
    # --pool stands in for the file's own, and not for that of a race in another sport.
    named = [
        spec.pool or race.pool if race.pool == rules.pool else race.pool
        for race in competition.races
    ]
    names = list(dict.fromkeys(named := [pool_named(name) or name for name in named]))
    if None in names and (len(names) > 1 or not given):
        raise FormbookError(
            f"{rules.title}: which sport is this? Give --pool, or results with --results."
        )
    compiled.prepare("races")
    pools = {name: load(name, _own(given, name, names), spec.cutoff) for name in names}
    notes: list[str] = []
    on_squads: list[str] = []
    standings = [link_standings(table, pools[named[0]], notes) for table in standings]
    lists = squads_for(spec, pools, on_squads, standings)
    models = {name: each.fit(cast(ModelChoice, run.model)) for name, each in pools.items()}

    stages = prepare(
        [
            RaceStage(_filled(race, competition, pools[n]), pools[n], models[n], lists[n])
            for race, n in zip(competition.races, named, strict=True)
        ]
    )
    if spec.sims is None and sum(bool(stage.event.points) for stage in stages) > _LONG:
        run = replace(run, sims=_SEASON_SIMS)
    coming = [stage for stage in stages if stage.entrants]
    notes += on_squads if coming else []
    left_out = dict.fromkeys(rules.unscheduled, "no programme")
    left_out |= {s.event.title: s.left_out for s in stages if s.left_out and not s.event.points}
    whole = all(stage.race for stage in coming)
    if not whole and (spec.conditions or any(stage.event.points for stage in stages)):
        raise FormbookError("--if and points need a model that simulates, such as dynamic.")
    tables = rankings(competition, stages, standings, notes, left_out) if whole else []
    if all(stage.left_out for stage in stages):
        reasons = "; ".join(f"{title}: {why}" for title, why in list(left_out.items())[:3])
        raise FormbookError(f"No event can be forecast ({reasons}). Check --pool and --as-of.")
    notes[:0] = [note for each in pools.values() for note in (*each.gaps(), *each.notes)]
    notes[:0] = _thin_data(coming)
    notes += [stage.note for stage in stages if stage.note] + _overdue(coming)
    notes += [_UNANNOUNCED] * bool(spec.roster is None and coming)

    played: list[Stage] = [*(stage.race for stage in stages if stage.race), *tables]
    placings = [read_race_placing(*condition, played) for condition in tidied(spec.conditions)]
    simulation = RaceSimulation(played, placings)
    tally = run_batches(simulation.tally, run.sims, run.seed, run.threads, run.seeds)
    notes += rarity(placings, tally.passed, tally.paths, run.sims)

    shares = {s: [a / tally.paths for a in c] for s, c in zip(played, tally.stages, strict=True)}
    events = [race_chances.event(stage, shares, run) for stage in stages if not stage.left_out]
    made = [each.provenance(models[name], run.seed) for name, each in pools.items()]
    chances = {"condition": list(map(str, placings)), "p": tally.passed[1:] / tally.passed[:-1]}
    for each in made if placings else ():
        each.configuration["given"] = chances["condition"]
    forecast = Forecast(
        name=competition.name,
        title=rules.title,
        events=events,
        medals=race_chances.medals(shares) if whole else race_chances.expected_medals(events),
        athletes=race_chances.standings(shares),
        left_out=left_out,
        sims=tally.paths,
        seeds=run.seeds,
        made_on=spec.cutoff or date.today(),
        notes=notes,
        caveats=[*rules.notes, *rules.caveats],
        provenance=made[0],
        provenances=made,
        given=pl.DataFrame(chances) if placings else None,
    )
    return forecast, [stage for stage in stages if not stage.left_out]


def _filled(race: RaceSection, competition: Competition, pool: RaceHistory) -> RaceSection:
    """A sex or an event that the file leaves out is the only one that the results have."""
    keys: dict[str, object] = {"name": race.title, "pool": pool.name}
    for key, column in (("sex", "category"), ("event", "discipline")):
        if key in race.model_fields_set:
            continue
        held = pool.attendance.held[column].drop_nulls().unique().sort()
        if len(held) > 1:
            raise FormbookError(
                f"{competition.file}: {race.title} on {race.date} needs its {key}, one of "
                f"{some_of(held.to_list(), 8)}."
            )
        keys |= {key: held[0]} if len(held) else {}
    race = race.model_copy(update=keys)
    return race.model_copy(update={"points": points_of(race, competition, pool.sport)})


def _given(spec: ForecastSpec, competition: Competition) -> tuple[list[pl.DataFrame], ...]:
    """The files of results, and those of standings."""
    sources = list(several(spec.results))
    scored = any(rules.by == "points" for rules in competition.race_rankings)
    scored |= any(race.extra or race.qualify for race in competition.races)
    tables = [read_standings(s, spec.columns, spec.encoding) if scored else None for s in sources]
    results = [source for source, table in zip(sources, tables, strict=True) if table is None]
    races = races_given(replace(spec.request, results=results), competition.end)
    return races, [table for table in tables if table is not None]


def _own(
    given: list[pl.DataFrame], pool: str | None, pools: list[str | None]
) -> list[pl.DataFrame]:
    """Where sports share a championship, a race goes to that of its athletes, else its title."""
    if len(pools) == 1:
        return given

    def owner(race: pl.DataFrame) -> str | None:
        row = race.row(0, named=True)
        titled = [n for n in pools if (s := sport_named(n)) and s.find(row["discipline"])]
        if (known := sport_of_athletes(race["athlete"])) in pools:
            return known
        if not titled:
            raise FormbookError(
                f'{place(row)}: "{row["discipline"]}" is no discipline of '
                f"{' or '.join(map(str, pools))}. Name it as the programme does."
            )
        return titled[0]

    return [
        pl.concat([table.clear(), *(r for r in table.partition_by(RACE) if owner(r) == pool)])
        for table in given
    ]


def squads_for(
    spec: ForecastSpec | LineupSpec,
    pools: Pools,
    notes: list[str],
    standings: Sequence[pl.DataFrame] = (),
) -> dict[str | None, pl.DataFrame]:
    """Each pool's active athletes, changed by the user's roster, squads and absentees."""
    lists = {name: squads.of(pool.active(), pool.directory) for name, pool in pools.items()}
    first = next(iter(pools))
    for rows in standings:
        lists[first] = squads.with_scorers(lists[first], rows, [*pools[first].ended])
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
    for name, pool in pools.items():
        lists[name] = _less_ended(lists[name], pool, notes)
    for absent in [spec.without] if isinstance(spec.without, str) else spec.without:
        found = [(n, a) for n, pool in pools.items() for a in pool.directory.candidates(absent)]
        if not found:
            everyone = (name for table in lists.values() for name in table["athlete"])
            hint = did_you_mean(absent, everyone) or " Give the full name."
            raise FormbookError(f'--without "{absent}": there is no such athlete.{hint}')
        for name, athlete in found:
            lists[name] = squads.without(lists[name], athlete)
    return lists


def _less_ended(everyone: pl.DataFrame, pool: RaceHistory, notes: list[str]) -> pl.DataFrame:
    unstated = everyone.filter(pl.col("p_start").is_null(), pl.col("athlete").is_in([*pool.ended]))
    over = [name for name in unstated["athlete"] if pool.ended[name].confirmed]
    doubtful = sorted(set(unstated.filter(~pl.col("listed"))["athlete"]) - set(over))
    if over:
        notes.append(f"Left out, as their careers have ended: {some_of(over, 12)}.")
    if doubtful:
        notes.append(
            "Reported to have retired, but not confirmed, so their chances of starting are "
            f"{squads.STILL_RACING:.0%} of the usual: {some_of(doubtful, 12)}."
        )
    return squads.less_ended(everyone, over, doubtful)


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


def _thin_data(coming: list[RaceStage]) -> list[str]:
    old = [
        f"{stage.event.title} ({short})"
        for stage in coming
        if not stage.discipline.legs
        if (short := stage.history.old_data(stage.discipline.name, stage.event.sex))
    ]
    opening = "Too few recent results to rank by, so these lean on other disciplines"
    return [f"{opening}: {'; '.join(dict.fromkeys(old))}."] if old else []
