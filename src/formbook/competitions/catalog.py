"""Finding a competition, by its name in the catalog or by the path of its file."""

import re
import tomllib
from datetime import date
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from formbook.competitions import calendars
from formbook.competitions.competition import Competition
from formbook.competitions.format import Format, TableSection
from formbook.competitions.leagues.format import League
from formbook.data.shipped import CATALOG, catalog_name, shipped_toml
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError, did_you_mean

FOLDER = CATALOG / "tournaments"
LEAGUES = CATALOG / "leagues"
FORMATS = CATALOG / "formats"
CHAMPIONSHIPS = CATALOG / "championships"
STANDALONE = CATALOG / "standalone"  # they bring no results or venues, so no other run reads them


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
def entries(folder: Path = FOLDER) -> tuple[Entry, ...]:
    """The shipped tournaments, latest first. Of the formats, those that are of one edition."""
    found = (
        Entry(name, *(head[key] for key in Entry._fields[1:]))
        for name, head in _heads(folder).items()
        if "start" in head
    )
    return tuple(sorted(found, key=lambda entry: entry.start, reverse=True))


def listed() -> list[Entry]:
    """Every tournament that can be asked for by name, latest first."""
    found = (*entries(), *entries(STANDALONE), *entries(FORMATS))
    return sorted(found, key=lambda entry: entry.start, reverse=True)


def championships() -> list[Entry]:
    found = (shipped(path.stem, CHAMPIONSHIPS) for path in sorted(CHAMPIONSHIPS.glob("*.toml")))
    pools = {each: sorted({race.pool or "" for race in each.races}) for each in found}
    return [Entry(c.name, c.spec.title, ", ".join(own), c.start, c.end) for c, own in pools.items()]


def leagues(pool: str | None = None) -> dict[str, League]:
    """The shipped leagues, or those of one pool."""
    heads = _heads(LEAGUES)
    return {name: _league(name) for name in heads if pool in (None, heads[name]["pool"])}


def find(competition: object) -> Competition | LeagueChoice:
    """A competition of matches."""
    if isinstance(found := find_any(competition), Competition):
        found.require_matches(competition)
    return found


def find_any(competition: object) -> Competition | LeagueChoice:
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
        return Competition(path.stem, _format(keys, path.name))

    name = catalog_name(competition)
    if name in _heads(FOLDER):
        return shipped(name)
    if name in _heads(STANDALONE):
        return shipped(name, STANDALONE)
    if name in (games := [each.stem for each in CHAMPIONSHIPS.glob("*.toml")]):
        return shipped(name, CHAMPIONSHIPS)
    if "start" in _heads(FORMATS).get(name, ()):
        raise FormbookError(
            f"The teams and draw of {name} do not ship. Write a .toml file with the lines "
            f'based_on = "{name}" and [groups], then one for each group, such as '
            'A = ["Brazil", "Japan", "Ghana", "Italy"]. Give that file instead of the name.'
        )
    if name in _heads(FORMATS):
        return shipped(max(each for each in _heads(FOLDER) if each.startswith(name)))
    found = re.fullmatch(r"(.*?)(?:-(\d{4})[-/](?:\d\d)?(\d\d))?", name)
    if (
        found
        and found[1] in _heads(LEAGUES)
        and (not found[2] or (int(found[2]) + 1) % 100 == int(found[3]))
    ):
        return LeagueChoice(found[1], _league(found[1]), found[2] and f"{found[2]}/{found[3]}")
    if path.suffix or path.exists():
        return LeagueChoice(path.stem, None)
    if own := [entry.name for entry in entries() if entry.pool == name]:
        raise FormbookError(f"{name} is a pool. Name one of its competitions, such as {own[0]}.")
    names = [entry.name for entry in listed()]
    names += [*games, *(f"{league}-2026-27" for league in _heads(LEAGUES))]
    editions = sorted(each for each in names if re.fullmatch(rf"{re.escape(name)}-[-\d]+", each))
    mend = did_you_mean(name, editions[-1:] or names) or " `formbook list` shows the shipped ones."
    raise FormbookError(f'Unknown competition "{competition}".{mend}')


@cache
def shipped(name: str, folder: Path = FOLDER) -> Competition:
    return Competition(name, _format(shipped_toml(f"{folder.name}/{name}"), name))


def _format(keys: dict[str, Any], file: str) -> Format:
    """A file's format, with what it takes from a shipped one and from a shipped calendar."""
    spec = Format.check(_with_base(keys, file), file)
    if not (spec.calendar and spec.stages and isinstance(spec.stages[0], TableSection)):
        return spec
    listed = {
        "teams": tuple(calendars.teams(spec.calendar)),
        "fixtures": calendars.fixtures(spec.calendar),
    }
    first = spec.stages[0].model_copy(update=listed)
    return spec.model_copy(update={"stages": (first, *spec.stages[1:])})


def _with_base(keys: dict[str, Any], file: str) -> dict[str, Any]:
    """Lay a file's keys over those of the format that it is `based_on`, stage by stage."""
    if "based_on" not in keys:
        return keys
    name, changes = str(keys.pop("based_on")), keys.pop("stages", [])
    if name not in _heads(FORMATS):
        raise FormbookError(f'{file}, based_on: "{name}" is none of {", ".join(_heads(FORMATS))}.')
    base = _with_base(shipped_toml(f"formats/{name}"), name)
    stages = {stage["name"]: stage for stage in base.get("stages", ())}
    for change in changes if isinstance(changes, list) else [None]:
        if not isinstance(change, dict) or str(change.get("name")) not in stages:
            raise FormbookError(
                f"{file}, stages: give each [[stages]] the name of one of {name}'s: "
                f"{', '.join(stages)}."
            )
        stages[change["name"]] |= change
    return base | keys | {"stages": list(stages.values())}


@cache
def _league(name: str) -> League:
    return League.check(shipped_toml(f"leagues/{name}"), name)


@cache
def _heads(folder: Path) -> dict[str, dict[str, Any]]:
    """The keys above each file's first section, which are quick to read."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.toml"))}
    return {name: tomllib.loads(text.partition("\n[")[0]) for name, text in texts.items()}
