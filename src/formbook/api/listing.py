"""`formbook.list` and `formbook.new`: the competitions that ship, and starting your own."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from formbook.api import race_pools
from formbook.api.arguments import Day, day, within
from formbook.api.plain import plain
from formbook.competitions import catalog
from formbook.competitions.format import MAX_TEAMS, Format
from formbook.competitions.starter import Starter
from formbook.competitions.tournament import Tournament
from formbook.data import store
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.readers.teams import read_teams
from formbook.errors import FormbookError
from formbook.goals.registry import NAMES
from formbook.pools.catalog import DEFAULT_POOL, known_pools, known_teams, names_of
from formbook.pools.snapshot import shipped
from formbook.races import championship
from formbook.races import registry as race_registry


@dataclass(frozen=True)
class Listing:
    competitions: pl.DataFrame
    pools: pl.DataFrame
    leagues: tuple[str, ...]  # whose rules ship, for any season that you have the results of
    models: tuple[str, ...]
    race_models: tuple[str, ...]

    def to_frame(self) -> pl.DataFrame:
        return self.competitions

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


def list() -> Listing:
    """The shipped competitions, the pools that have results, and the models."""
    pools = []
    races = {row[0]: row for row in race_pools.listing()}
    for pool in sorted({*known_pools()} - races.keys()):
        stored, snapshot = store.visible(pool).filter(HAS_RESULT), shipped(pool)
        ends = [
            *stored["date"].sort().tail(1),
            *([snapshot.checkpoints[-1].results_to] if snapshot else []),
        ]
        teams = len(known_teams(pool) | teams_of(stored))
        pools.append((pool, teams, stored.height, max(ends, default=None)))
    seasons = [
        (f"{name}-{label.replace('/', '-')}", f"{spec.title} {label}", spec.pool, f.start, f.end)
        for name, spec in catalog.leagues().items()
        for label, f in spec.seasons.items()
        if f.teams
    ]
    return Listing(
        pl.DataFrame(
            [*catalog.entries(), *championship.entries(), *seasons],
            schema=catalog.Entry._fields,
            orient="row",
        ),
        pl.DataFrame(
            [*pools, *races.values()],
            schema=["pool", "teams", "stored_results", "results_to"],
            orient="row",
        ),
        tuple(catalog.leagues()),
        NAMES,
        tuple(race_registry.MODELS),
    )


def new(
    teams: Sequence[str] | str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    title: str | None = None,
    pool: str | None = None,
    start: Day | None = None,
    hosts: Sequence[str] = (),
    groups: int | None = None,
    advance: int = 2,
    best: int = 0,
    meetings: int = 1,
    legs: int = 1,
    third_place: bool = False,
) -> Path:
    """Write a competition for these teams, or for a file of them. No file is ever overwritten.

    Groups are of about four unless `groups` says otherwise; with 0, teams are seeded in the order
    given. Mostly national teams are taken to be of men-international.
    """
    if isinstance(teams, str | PathLike):
        teams = read_teams(teams)
    teams = [team.strip() for team in teams if team.strip()]
    if not 2 <= len(teams) <= MAX_TEAMS:
        raise FormbookError(
            f"Name 2 to {MAX_TEAMS} teams, or a file that lists them: formbook new Japan Iran Iraq"
        )
    names = names_of(pool or DEFAULT_POOL)
    if not pool and 2 * sum(names.find(team) is not None for team in teams) > len(teams):
        pool = DEFAULT_POOL
    if pool and names.known:
        teams, hosts = ([names.require(t, f"In {pool}") for t in given] for given in (teams, hosts))
    if groups is None:
        groups = len(teams) // 4 or int(len(teams) > 2)
    title = title or (re.sub(r"[-_]+", " ", Path(out).stem).title() if out else "My Cup")
    path = Path(out or re.sub(r"\W+", "-", title.lower()).strip("-") + ".toml")
    text = Starter(
        title,
        teams,
        pool,
        day(start, "--start") or date.today(),
        [*hosts],
        within(groups, 0, len(teams) // 2, "--groups"),
        within(advance, 1, len(teams), "--advance"),
        within(best, 0, groups, "--best"),
        within(meetings, 1, 4, "--meetings"),
        within(legs, 1, 2, "--legs"),
        third_place,
    ).toml()
    Tournament(path.stem, Format.check(tomllib.loads(text), path.name))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise FormbookError(f"{path} exists already. Choose another name with --out.") from None
    return path
