"""Finding a league's season in a history, and saying what had to be assumed about it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from os import PathLike
from pathlib import Path
from typing import cast

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.catalog import LeagueChoice
from formbook.competitions.format import MAX_GROUP
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.format import Adjustment, League, Rules, SeasonFacts
from formbook.competitions.leagues.season import Season
from formbook.data import store
from formbook.data.names import Names, teams_of
from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.pools.catalog import known_teams
from formbook.pools.history import History, Request, load
from formbook.pools.snapshot import shipped


@dataclass(frozen=True)
class SeasonRequest:
    """What the user has said of the season, over and above its format."""

    season: str | None = None
    division: str | None = None
    pool: str | None = None
    meetings: int | None = None
    withdrawn: Mapping[str, str] = field(default_factory=dict)
    orders: Sequence[Sequence[str]] = ()


def open_season(
    choice: LeagueChoice, request: Request, asked: SeasonRequest
) -> tuple[History, Season, list[str]]:
    """The history, the season and the assumptions made. A league's own file is given first."""
    label, name, spec = asked.season or choice.season, choice.name, choice.spec
    focus, assumed = None, list[str]()
    if spec is None:
        division, assumed = _division(request, asked.division)
        label, focus = _latest_in_files(request, division, label)
        name, spec = _recognise(name, division, label, focus)
    elif asked.division:
        raise FormbookError("--division picks a league from a results file. Leave it out here.")
    pool = asked.pool or (_pool_for_file(spec, label, focus) if focus is not None else spec.pool)
    if focus is not None and not pool:
        # Files that stand alone must not be joined by the shipped results of other seasons.
        own = {key: facts for key, facts in spec.seasons.items() if key == label}
        spec = spec.model_copy(update={"seasons": own})
    history = load(pool, request, league=(name, spec))

    rows = _own_rows(history, spec, focus)
    by_season = inference.seasons(rows) if rows.height else {}
    label = label or _current(spec, by_season, request.as_of)
    facts, rules = spec.seasons.get(label, SeasonFacts()), spec.rules(label)
    rows = _of_season(rows, label, by_season, focus)
    first_file = next((table["source"][0] for table in request.tables if table.height), None)
    teams = _teams(history, spec, label, rules, rows, focus, first_file)
    rows = rows.filter(pl.all_horizontal(pl.col("home_team", "away_team").is_in(teams)))

    meetings = asked.meetings or rules.meetings
    if meetings is None:
        earlier = [part for key, part in by_season.items() if key < label]
        meetings = inference.meetings(rows, earlier[-1] if earlier else None) if rows.height else 2
        assumed.append(f"Assumed: each pair meets {_TIMES[meetings]}. --meetings N changes that.")
    names = Names(teams, pool)
    withdrawn = {
        names.require(t, "withdrawn"): how
        for t, how in {**facts.withdrawn, **asked.withdrawn}.items()
    }
    for team in set(inference.withdrawals(rows, meetings)) - set(withdrawn):
        withdrawn[team] = "stand"
        history.notes.append(
            f"{team} seem to have withdrawn: their results stand, and they play no more. "
            f'Use --withdrawn "{team}=expunge" or "{team}=forfeit" if the rules differ.'
        )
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
    division = _commonest(rows.drop_nulls("tournament")) or next(iter(spec.divisions), None)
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


_TIMES = {1: "once", 2: "twice", 3: "three times", 4: "four times"}


def _division(request: Request, asked: str | None) -> tuple[str | None, list[str]]:
    """The label asked for, else the first file's commonest; and a word on any others."""
    if not request.tables or request.tables[0].is_empty():
        raise FormbookError("The league's file has no matches. Give one with results or fixtures.")
    labels = sorted({label for t in request.tables for label in t["tournament"].drop_nulls()})
    listed = ", ".join(labels[:8]) + (" and more" if len(labels) > 8 else "")
    if asked:
        if found := [label for label in labels if label.casefold() == asked.casefold()]:
            return found[0], []
        raise FormbookError(f'--division "{asked}": the files name {listed or "no division"}.')
    first, given = request.tables[0], cast(Sequence[Source], request.results)[0]
    division, folder = _commonest(first), isinstance(given, str | PathLike) and Path(given).is_dir()
    if (
        division is None
        or len(labels if folder else first["tournament"].drop_nulls().unique()) == 1
    ):
        return division, []
    return division, [f"Assumed: {division} is meant, of {listed}. --division NAME changes that."]


def _commonest(rows: pl.DataFrame) -> str | None:
    return next(iter(rows["tournament"].mode().sort(nulls_last=True)), None)


def _latest_in_files(
    request: Request, division: str | None, label: str | None
) -> tuple[str, pl.DataFrame]:
    """The division's season that the files end on, or that `as_of` falls in."""
    names, tournament = Names((), None), pl.col("tournament")
    tables = [
        table.filter(
            tournament.eq_missing(division) | tournament.is_null() & (_commonest(table) == division)
        )
        for table in (request.tables if division else request.tables[:1])
    ]
    named = [names.resolve(table, strict=False) for table in tables if table.height]
    by_season = inference.seasons(pl.concat(named))
    label = label or _current(None, by_season, request.as_of)
    if label not in by_season:
        raise FormbookError(f"--season {label}: the files hold {', '.join(by_season)}.")
    if len(apart := inference.divisions(by_season[label])) > 1:
        raise FormbookError(
            f"The file has {len(apart)} sets of teams that never meet in {label}, those of "
            f"{min(apart[0])} and of {min(apart[1])} among them. Tell them apart in a `division` "
            "column and choose with --division. For a tournament, `formbook new` writes a format."
        )
    return label, by_season[label]


def _current(spec: League | None, by_season: Mapping[str, pl.DataFrame], as_of: date | None) -> str:
    """The latest season that is known, or the first that has not ended by `as_of`."""
    listed = [label for label, facts in spec.seasons.items() if facts.teams] if spec else []
    ends = {label: inference.window(label)[1] for label in listed}
    ends |= {
        label: max(rows["date"].drop_nulls(), default=date.max)
        for label, rows in by_season.items()
        if label not in ends
    }
    if not ends:
        labels = " or ".join((spec.divisions or [spec.title]) if spec else [])
        raise FormbookError(
            "No season of this league is known. Give its results with --results; their division "
            f"must be {labels}, or empty."
        )
    in_order = sorted(ends, key=lambda label: (ends[label], label))
    return next((label for label in in_order if as_of and ends[label] >= as_of), in_order[-1])


def _recognise(
    stem: str, division: str | None, label: str, rows: pl.DataFrame
) -> tuple[str, League]:
    """The shipped league that the file names or fields, if it had as many clubs; or plain rules."""
    teams, named = teams_of(rows), division or re.split(r"[-_ ]\d{4}", stem)[0]
    for name, spec in catalog.leagues().items():
        fits = spec.answers_to(named) and len(teams) <= (spec.rules(label).clubs or 0) + 1
        if not (fits or division):
            listed = spec.seasons.get(label, SeasonFacts()).teams
            fits = bool(listed) and all(map(Names(listed, spec.pool).find, teams))
        if fits and (len(teams) >= (spec.rules(label).clubs or 0) or rows.height < len(teams)):
            return name, spec
    return stem, League(
        title=division or stem, divisions=(division,) if division else (), league=Rules()
    )


def _pool_for_file(spec: League, label: str | None, focus: pl.DataFrame) -> str | None:
    """A file stands alone, unless its season follows on from a shipped snapshot of its clubs."""
    snapshot, days = shipped(spec.pool), focus["date"].drop_nulls()
    if not (spec.pool and snapshot and len(days) and days[0] >= snapshot.checkpoints[-1].cutoff):
        return None
    names, teams = Names(known_teams(spec.pool), spec.pool), teams_of(focus)
    return (
        spec.pool if 2 * sum(names.find(team) is not None for team in teams) > len(teams) else None
    )


def _own_rows(history: History, spec: League, focus: pl.DataFrame | None) -> pl.DataFrame:
    """The rows that carry the league's name or none, with those hidden by `as_of` as fixtures."""
    visible = history.matches.with_row_index("row")
    rows = pl.concat([visible, history.coming], how="diagonal")
    labels = [label for label in rows["tournament"].drop_nulls().unique() if spec.answers_to(label)]
    if focus is not None:
        # A match takes the label of any other source that has it too.
        key = ["date", "home_team", "away_team"]
        ours = focus.with_columns(pl.col(key[1:]).replace(_spellings(history, focus)))
        labels += filter(
            None, [_commonest(rows.join(ours, key, how="semi").drop_nulls("tournament"))]
        )
    elif not (labels or spec.divisions or history.pool):
        labels += filter(None, [_commonest(rows)])
    return rows.filter(pl.col("tournament").is_in(labels) | pl.col("tournament").is_null())


def _spellings(history: History, rows: pl.DataFrame) -> dict[str, str]:
    return {team: history.names.canonical(team) for team in teams_of(rows)}


def _of_season(
    rows: pl.DataFrame,
    label: str,
    by_season: Mapping[str, pl.DataFrame],
    focus: pl.DataFrame | None,
) -> pl.DataFrame:
    if label in by_season:
        return by_season[label]
    days = focus["date"].drop_nulls().to_list() if focus is not None else []
    first, last = (days[0], days[-1]) if len(days) else inference.window(label)
    return rows.filter(pl.col("date").is_between(first, last) | pl.col("date").is_null())


def _teams(
    history: History,
    spec: League,
    label: str,
    rules: Rules,
    rows: pl.DataFrame,
    focus: pl.DataFrame | None,
    source: str | None,
) -> list[str]:
    listed = spec.seasons.get(label, SeasonFacts()).teams
    labelled = rows.filter(pl.col("tournament").is_not_null())
    found = teams_of(labelled if labelled.height else rows)
    if focus is not None and (len(found) != rules.clubs or not labelled.height):
        found = set(_spellings(history, focus).values())
        if focus.height < len(found):
            # So few rows need not name every club: one may have had a bye.
            found = found.union(*(clubs for clubs in inference.circles(rows) if clubs & found))
    elif not labelled.height and len(apart := inference.divisions(rows)) > 1:
        # Files without labels may hold the next division too. The league's own comes first.
        first = pl.col("source").eq_missing(source)
        found = max(
            apart, key=lambda clubs: rows.filter(first, pl.col("home_team").is_in(clubs)).height
        )
    if history.pool and history.as_of and len(found) < (rules.clubs or 2):
        # Who would take part was known before the season, though the store learned it later.
        later = store.visible(history.pool).filter(season=label)
        found |= teams_of(later.filter(pl.col("tournament").is_in(list(spec.divisions))))
    if listed and (focus is None or len(found) < len(listed)):
        teams = {history.names.require(team, f"{spec.title} {label}") for team in listed}
        if strangers := teams_of(labelled) - teams:
            raise FormbookError(
                f"{min(strangers)} has a match in {spec.title} {label}, but is not one of its "
                "clubs. Mend that row, or give it another tournament."
            )
        return sorted(teams)
    if len(found) < 2 or len(found) != (rules.clubs or len(found)):
        needed = f"its {rules.clubs} clubs" if rules.clubs else "its clubs"
        raise FormbookError(
            f"{spec.title} {label} needs {needed}, and the results name {len(found)}. Give that "
            "season's results or fixtures with --results, or run `formbook update`."
        )
    if len(found) > MAX_GROUP:
        raise FormbookError(
            f"{spec.title} {label} has {len(found)} teams, and a league has at most {MAX_GROUP}. "
            "Give one league's results. For a tournament, name it first and use --results."
        )
    return sorted(found)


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
