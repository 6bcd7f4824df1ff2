"""A first competition file, from a list of teams."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from os import PathLike
from pathlib import Path

from formbook.competitions.competition import Competition
from formbook.competitions.format import MAX_TEAMS, Format
from formbook.competitions.starter import Starter
from formbook.data.categories import WOMEN, category_of
from formbook.data.output_files import reserve
from formbook.data.readers.teams import read_teams
from formbook.errors import FormbookError
from formbook.forecasts.arguments import Day, day, within
from formbook.pools.catalog import DEFAULT_POOL, names_of
from formbook.pools.result_screen import require_category


@dataclass(frozen=True)
class StarterSpec:
    """The arguments of `formbook.new`, which describes them."""

    teams: Sequence[str] | str | PathLike[str]
    _: KW_ONLY
    out: str | PathLike[str] | None = None
    title: str | None = None
    pool: str | None = None
    start: Day | None = None
    hosts: Sequence[str] = ()
    groups: int | None = None
    advance: int = 2
    best: int = 0
    meetings: int = 1
    legs: int = 1
    third_place: bool = False
    encoding: str | None = None


def write_starter(spec: StarterSpec) -> Path:
    teams, hosts, pool, title, out = spec.teams, spec.hosts, spec.pool, spec.title, spec.out
    titles = [title, out and Path(out).stem]
    if isinstance(teams, str | PathLike):
        titles, teams = [*titles, Path(teams).stem], read_teams(teams, spec.encoding)
    teams = [team.strip() for team in teams if team.strip()]
    if not 2 <= len(teams) <= MAX_TEAMS:
        raise FormbookError(
            f"Name 2 to {MAX_TEAMS} teams, or a file that lists them: formbook new Japan Iran Iraq"
        )
    womens = any(category_of(str(each)) == WOMEN for each in titles if each)
    usual = "women-international" if womens else DEFAULT_POOL
    names = names_of(pool or usual)
    if not pool and 2 * sum(names.find(team) is not None for team in teams) > len(teams):
        pool = usual
    require_category(pool, *(str(each) for each in titles if each))
    if pool and names.known:
        teams, hosts = ([names.require(t, f"In {pool}") for t in given] for given in (teams, hosts))
    groups = (len(teams) // 4 or int(len(teams) > 2)) if spec.groups is None else spec.groups
    title = title or (re.sub(r"[-_]+", " ", Path(out).stem).title() if out else "My Cup")
    path = Path(out or re.sub(r"\W+", "-", title.lower()).strip("-") + ".toml")
    text = Starter(
        title,
        teams,
        pool,
        day(spec.start, "--start") or date.today(),
        [*hosts],
        within(groups, 0, len(teams) // 2, "--groups"),
        within(spec.advance, 1, len(teams), "--advance"),
        within(spec.best, 0, groups, "--best"),
        within(spec.meetings, 1, 4, "--meetings"),
        within(spec.legs, 1, 2, "--legs"),
        spec.third_place,
    ).toml()
    Competition(path.stem, Format.check(tomllib.loads(text), path.name))
    reserve(path)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise FormbookError(f"{path} exists already. Choose another name with --out.") from None
    return path
