"""Finding a competition, by its name in the catalog or by the path of its file."""

import tomllib
from datetime import date
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from formbook.errors import FormbookError, did_you_mean

if TYPE_CHECKING:
    from formbook.competitions.tournament import Tournament

FOLDER = Path(__file__).parents[1] / "catalog" / "tournaments"


class Entry(NamedTuple):
    name: str
    title: str
    pool: str
    start: date
    end: date


@cache
def entries() -> tuple[Entry, ...]:
    """The shipped competitions, latest first. Only the keys above the first section are read."""
    found = []
    for path in FOLDER.glob("*.toml"):
        head = tomllib.loads(path.read_text(encoding="utf-8").partition("\n[")[0])
        found.append(Entry(path.stem, *(head[key] for key in Entry._fields[1:])))
    return tuple(sorted(found, key=lambda entry: entry.start, reverse=True))


def load(competition: str | PathLike[str]) -> "Tournament":
    path, names = Path(competition), [entry.name for entry in entries()]
    if path.is_file():
        return _read(path)
    if (name := "-".join(str(competition).lower().replace("_", " ").split())) in names:
        return shipped(name)
    if path.suffix:
        raise FormbookError(f"{path}: no such file. `formbook new` writes a competition to edit.")
    mend = did_you_mean(name, names) or " `formbook list` shows the shipped ones."
    raise FormbookError(f'Unknown competition "{competition}".{mend}')


@cache
def shipped(name: str) -> "Tournament":
    return _read(FOLDER / f"{name}.toml")


def _read(path: Path) -> "Tournament":
    from formbook.competitions.format import Format
    from formbook.competitions.tournament import Tournament

    return Tournament(path.stem, Format.read(path))
