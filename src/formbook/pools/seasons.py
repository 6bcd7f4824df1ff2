"""Finding a league's season in a history, and saying what had to be assumed about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.format import Adjustment, SeasonFacts
from formbook.competitions.leagues.season import Season
from formbook.data import store
from formbook.data.names import Names
from formbook.errors import FormbookError
from formbook.pools.history import History, Request, load
from formbook.pools.league_files import (
    choose_division,
    commonest,
    current_season,
    latest_in_files,
    pool_for_file,
    recognise,
)
from formbook.pools.season_rows import clubs_of, of_season, own_rows

_TIMES = {1: "once", 2: "twice", 3: "three times", 4: "four times"}


@dataclass(frozen=True)
class SeasonRequest:
    """What the user has said of the season, over and above its format."""

    season: str | None = None
    division: str | None = None
    stage: str | None = None
    pool: str | None = None
    meetings: int | None = None
    withdrawn: Mapping[str, str] | None = None
    orders: Sequence[Sequence[str]] = ()

    @property
    def options(self) -> dict[str, object]:
        """Those that only a league takes."""
        return {name: value for name, value in vars(self).items() if name != "orders"}


def open_season(
    choice: LeagueChoice, request: Request, asked: SeasonRequest
) -> tuple[History, Season, list[str]]:
    """The history, the season and the assumptions made. A league's own file is given first."""
    label, name, spec = asked.season or choice.season, choice.name, choice.spec
    focus, assumed = None, list[str]()
    if spec is None:
        division, assumed = choose_division(request, asked.division)
        label, focus = latest_in_files(request, division, label)
        name, spec = recognise(name, division, label, focus)
    elif asked.division:
        raise FormbookError("--division picks a league from a results file. Leave it out here.")
    pool = asked.pool or (pool_for_file(spec, label, focus) if focus is not None else spec.pool)
    if focus is not None and not pool:
        # Files that stand alone must not be joined by the shipped results of other seasons.
        own = {key: facts for key, facts in spec.seasons.items() if key == label}
        spec = spec.model_copy(update={"seasons": own})
    history = load(pool, request, league=(name, spec))

    rows = own_rows(history, spec, focus)
    by_season = inference.seasons(rows) if rows.height else {}
    label = label or current_season(spec, by_season, request.as_of)
    facts, rules = spec.seasons.get(label, SeasonFacts()), spec.rules(label)
    rows = of_season(rows, label, by_season, focus)
    first_file = next((table["source"][0] for table in request.tables if table.height), None)
    teams = clubs_of(history, spec, label, rules, rows, focus, first_file)
    rows = rows.filter(pl.all_horizontal(pl.col("home_team", "away_team").is_in(teams)))

    meetings = asked.meetings or rules.meetings
    if meetings is None:
        earlier = [part for key, part in by_season.items() if key < label]
        meetings = inference.meetings(rows, earlier[-1] if earlier else None) if rows.height else 2
        assumed.append(f"Assumed: each pair meets {_TIMES[meetings]}. --meetings N changes that.")
    names = Names(teams, pool)
    stated = {**facts.withdrawn, **(asked.withdrawn or {})}
    withdrawn = _withdrawals(history, stated, inference.withdrawals(rows, meetings), names)
    orders = [
        [names.require(t.strip(), "--order") for t in order]
        for order in (*asked.orders, *facts.orders)
    ]
    known = {
        **facts.model_dump(include={"start", "end"}),
        "teams": teams,
        "withdrawn": withdrawn,
        "orders": orders,
        "adjustments": _adjustments(history, label, inference.window(label, rows), facts, names),
    }
    division = commonest(rows.drop_nulls("tournament")) or next(iter(spec.divisions), None)
    season = Season(
        spec.title,
        label,
        division,
        rules.model_copy(update={"meetings": meetings}),
        SeasonFacts.check(known, "--withdrawn"),
        rows,
    )
    if not rules.model_fields_set:
        assumed.append(
            "Assumed: 3 points for a win and 1 for a draw, then goal difference and goals scored. "
            "The zones are only places. A league's TOML file sets its own rules."
        )
    elif focus is not None:
        assumed.append(f"Assumed: the rules of {name}, as shipped for {label}.")
    return history, season, [*assumed, *(f"Unconfirmed: {rule}" for rule in rules.unconfirmed)]


def _withdrawals(
    history: History, stated: Mapping[str, str], seeming: Iterable[str], names: Names
) -> dict[str, str]:
    """The history notes each one that only the results suggest."""
    withdrawn = {names.require(team, "withdrawn"): how for team, how in stated.items()}
    for team in sorted({*seeming} - {*withdrawn}):
        withdrawn[team] = "stand"
        history.notes.append(
            f"{team} seem to have withdrawn: their results stand, and they play no more. "
            f'Use --withdrawn "{team}=expunge" or "{team}=forfeit" if the rules differ.'
        )
    return withdrawn


def _adjustments(
    history: History, label: str, window: tuple[date, date], facts: SeasonFacts, names: Names
) -> list[Adjustment]:
    """The format's, less any not yet announced, and the store's. One that both have counts once."""
    found = {}
    stored = (
        store.visible(history.pool, "point-adjustments", history.as_of) if history.pool else None
    )
    first, last = window
    ours = [
        Adjustment(**{key: row[key] for key in Adjustment.model_fields})
        for row in (() if stored is None else stored.iter_rows(named=True))
        if (row["season"] == label if row["season"] else first <= (row["date"] or last) <= last)
    ]
    for adjustment in (*facts.adjustments, *ours):
        team, announced = names.find(adjustment.team), adjustment.date or date.min
        if team and announced < (history.as_of or date.max):
            found[team, adjustment.points, adjustment.date] = adjustment.model_copy(
                update={"team": team}
            )
    dated = {(team, points) for team, points, day in found if day}
    return [a for (team, points, day), a in found.items() if day or (team, points) not in dated]
