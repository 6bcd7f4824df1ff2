"""Which league, season and pool a file of results stands for."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import cast

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.format import League, Rules, SeasonFacts
from formbook.data.matches import teams_of
from formbook.data.names import Names
from formbook.data.readers import Source
from formbook.errors import FormbookError
from formbook.pools.catalog import known_teams
from formbook.pools.history import Request
from formbook.pools.snapshot import shipped


def choose_division(request: Request, asked: str | None) -> tuple[str | None, list[str]]:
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
    division, folder = commonest(first), isinstance(given, str | PathLike) and Path(given).is_dir()
    if (
        division is None
        or len(labels if folder else first["tournament"].drop_nulls().unique()) == 1
    ):
        return division, []
    return division, [f"Assumed: {division} is meant, of {listed}. --division NAME changes that."]


def commonest(rows: pl.DataFrame) -> str | None:
    return next(iter(rows["tournament"].mode().sort(nulls_last=True)), None)


def latest_in_files(
    request: Request, division: str | None, label: str | None
) -> tuple[str, pl.DataFrame]:
    """The division's season that the files end on, or that `as_of` falls in."""
    names, tournament = Names((), None), pl.col("tournament")
    tables = [
        table.filter(
            tournament.eq_missing(division) | tournament.is_null() & (commonest(table) == division)
        )
        for table in (request.tables if division else request.tables[:1])
    ]
    named = [names.resolve(table, strict=False) for table in tables if table.height]
    by_season = inference.seasons(pl.concat(named))
    label = label or current_season(None, by_season, request.as_of)
    if label not in by_season:
        raise FormbookError(f"--season {label}: the files hold {', '.join(by_season)}.")
    if len(apart := inference.divisions(by_season[label])) > 1:
        raise FormbookError(
            f"The file has {len(apart)} sets of teams that never meet in {label}, those of "
            f"{min(apart[0])} and of {min(apart[1])} among them. Tell them apart in a `division` "
            "column and choose with --division. For a tournament, `formbook new` writes a format."
        )
    return label, by_season[label]


def current_season(
    spec: League | None, by_season: Mapping[str, pl.DataFrame], as_of: date | None
) -> str:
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


def recognise(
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


def pool_for_file(spec: League, label: str | None, focus: pl.DataFrame) -> str | None:
    """A file stands alone, unless its season follows on from a shipped snapshot of its clubs."""
    snapshot, days = shipped(spec.pool), focus["date"].drop_nulls()
    if not (spec.pool and snapshot and len(days) and days[0] >= snapshot.checkpoints[-1].cutoff):
        return None
    names, teams = Names(known_teams(spec.pool), spec.pool), teams_of(focus)
    return (
        spec.pool if 2 * sum(names.find(team) is not None for team in teams) > len(teams) else None
    )
