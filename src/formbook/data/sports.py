"""A sport is a TOML file: its disciplines, how sources name them, and its championship rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from formbook.data.shipped import CATALOG, shipped_toml
from formbook.data.spellings import fold

# The parts of a race's title that do not name its discipline.
_INCIDENTAL = re.compile(
    r"\b(?:wo)?men(?:'?s)?\b|\bladies\b|\b[wm]\b|\bhs ?\d+|\b\d ?x|[\d.,]+ ?(?:km\b)?|\bkm\b|[\W_]"
)


@dataclass(frozen=True)
class Discipline:
    name: str
    pattern: str = ""  # must match the whole of a title's `words`
    groups: tuple[str, ...] = ()  # skills shared with other disciplines: "speed", "classic"
    follows: tuple[str, ...] = ()  # a pursuit starts in the order of the last of these
    field: int | None = None  # how many qualify, where a championship limits that
    legs: tuple[str, ...] = ()  # in a team event, the discipline that each member races
    sexes: tuple[str, ...] = ()  # in a mixed event, each member's sex
    teams: int = 1  # how many each nation may enter
    points: tuple[int, ...] = ()  # by place, where they differ from the sport's
    qualify: Mapping[str, Any] | None = None  # who fills that field, as in a race's own key
    kind: str | None = None  # on its own day, an event may be reported as any of the same kind


@dataclass(frozen=True)
class Sport:
    """The default is any ranked sport: its disciplines are whatever its results call them."""

    name: str = "ranked"
    title: str = "Any ranked sport"
    quota: int = 4  # starters for each nation in a championship race
    points: tuple[int, ...] = ()
    team_depth: int = 10  # the widest threshold of a team event
    team_sd: float = 0.35  # of what befalls a team as a whole, in units of one race's noise
    lay_offs: float = 0.0  # a day, the chance that injury or illness ends an athlete's season
    disciplines: tuple[Discipline, ...] = ()
    scales: Mapping[str, list[int]] = field(default_factory=dict)  # other points by place, by name
    spellings: Mapping[str, str] = field(default_factory=dict)  # of names that results do not link
    accents: tuple[str, ...] = ()  # names as papers print them, where results drop the marks
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # settings, by model

    def find(self, title: str) -> Discipline | None:
        """The first discipline that a race's title names."""
        if title not in self._found:
            self._found[title] = self._search(title)
        return self._found[title]

    @cached_property
    def _found(self) -> dict[str, Discipline | None]:
        return {}

    def _search(self, title: str) -> Discipline | None:
        named = (d for d in self.disciplines if fold(d.name) == fold(title))
        matching = (d for d in self.disciplines if re.fullmatch(d.pattern, words(title)))
        return next(named, None) or next(matching, None)

    def discipline(self, title: str) -> Discipline:
        """The discipline of that title, or one of its own if the sport lists none."""
        return self.find(title) or Discipline(title)


def words(title: str) -> str:
    """`Men's 12.5km Pursuit` as `pursuit`, and `MassStart` as `mass start`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold()
    return " ".join(_INCIDENTAL.sub(" ", spaced).split())


@cache
def shipped_sports() -> Mapping[str, Sport]:
    sports = {}
    for path in sorted((CATALOG / "sports").glob("*.toml")):
        content = shipped_toml(f"sports/{path.stem}")
        listed = content.pop("disciplines").items()
        disciplines = tuple(Discipline(name, **_frozen(rules)) for name, rules in listed)
        sports[path.stem] = Sport(path.stem, disciplines=disciplines, **_frozen(content))
    return sports


def sport_named(name: str | None) -> Sport | None:
    """The shipped sport of that name, however it is punctuated."""
    return next((s for s in shipped_sports().values() if fold(s.name) == fold(name or "")), None)


def recognise(titles: Mapping[str, int]) -> Sport:
    """The one shipped sport that these titles, with their counts of rows, plainly belong to."""
    known = [
        (sum(rows for title, rows in titles.items() if sport.find(title)), sport)
        for sport in shipped_sports().values()
    ]
    (most, best), (next_most, _), *_ = sorted(known, key=lambda pair: -pair[0])
    return best if most > next_most and most >= 0.9 * sum(titles.values()) else Sport()


def _frozen(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in table.items()}
