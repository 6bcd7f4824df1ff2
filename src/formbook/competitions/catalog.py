"""Finding a competition, by its name in the catalog or by the path of its file."""

import re
import tomllib
from datetime import date
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from formbook.competitions.competition import Competition
from formbook.competitions.format import Format
from formbook.competitions.leagues.format import League
from formbook.data.shipped import CATALOG, catalog_name
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean

FOLDER = CATALOG / "tournaments"
LEAGUES = CATALOG / "leagues"


class Entry(NamedTuple):
    name: str
    title: str
    pool: str
    start: date
    end: date


class LeagueChoice(NamedTuple):
    """A league's format, with a season if one was named. A results file has neither."""

    name: str
    spec: League | None
    season: str | None = None


@cache
def entries() -> tuple[Entry, ...]:
    """The shipped tournaments, latest first."""
    found = (
        Entry(name, *(head[key] for key in Entry._fields[1:]))
        for name, head in _heads(FOLDER).items()
    )
    return tuple(sorted(found, key=lambda entry: entry.start, reverse=True))


def leagues(pool: str | None = None) -> dict[str, League]:
    """The shipped leagues, or those of one pool."""
    heads = _heads(LEAGUES)
    return {name: _league(name) for name in heads if pool in (None, heads[name]["pool"])}


def find(competition: object) -> Competition | LeagueChoice:
    if not isinstance(competition, str | PathLike):
        return LeagueChoice("League", None)
    path = Path(competition)
    if path.suffix.lower() == ".toml":
        if not path.is_file():
            raise FormbookError(
                f"{path}: no such file. `formbook new` writes a competition to edit."
            )
        keys = read_toml(path)
        if "league" in keys:
            return LeagueChoice(path.stem, League.check(keys, path.name))
        return Competition(path.stem, Format.check(keys, path.name))

    name = catalog_name(competition)
    if name in _heads(FOLDER):
        return shipped(name)
    found = re.fullmatch(r"(.*?)(?:-(\d{4})[-/](?:\d\d)?(\d\d))?", name)
    if (
        found
        and found[1] in _heads(LEAGUES)
        and (not found[2] or (int(found[2]) + 1) % 100 == int(found[3]))
    ):
        return LeagueChoice(found[1], _league(found[1]), found[2] and f"{found[2]}/{found[3]}")
    if path.suffix or path.exists():
        return LeagueChoice(path.stem, None)
    names = [*_heads(FOLDER), *(f"{league}-2026-27" for league in _heads(LEAGUES))]
    names += [path.stem for path in (CATALOG / "championships").glob("*.toml")]
    if name in names:
        raise FormbookError(f"{name} is a championship of races. Use `formbook forecast {name}`.")
    editions = sorted(each for each in names if re.fullmatch(rf"{re.escape(name)}-[-\d]+", each))
    mend = did_you_mean(name, editions[-1:] or names) or " `formbook list` shows the shipped ones."
    raise FormbookError(f'Unknown competition "{competition}".{mend}')


@cache
def shipped(name: str) -> Competition:
    return Competition(name, Format.check(read_toml(FOLDER / f"{name}.toml"), name))


@cache
def _league(name: str) -> League:
    return League.check(read_toml(LEAGUES / f"{name}.toml"), name)


@cache
def _heads(folder: Path) -> dict[str, dict[str, Any]]:
    """The keys above each file's first section, which are quick to read."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.toml"))}
    return {name: tomllib.loads(text.partition("\n[")[0]) for name, text in texts.items()}
