"""Teams and nations as a paper prints them: in full, with their accents and their flags."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from markupsafe import Markup

from formbook.data.clubs import EUROPE, club_countries, countries, stated_pools
from formbook.data.nations import nation_name
from formbook.data.shipped import shipped_toml
from formbook.data.spellings import listed_teams
from formbook.site.figures import Json

_NAMED = ("team", "home", "away", "host", "opponent", "shootout_winner", "most_moved")
_NATIONS = "men-international"
_INDICATOR, _TAG = 0x1F1E6 - ord("A"), 0xE0000


@dataclass(frozen=True)
class Names:
    """Both mappings are by the name in the results. Any other name stays as it is.

    An empty flag keeps the room of one, so that a column of names stays straight.
    """

    printed: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, name: str) -> str:
        return self.printed.get(name, name)

    def flag(self, name: str) -> str:
        return self.flags.get(name, "")

    def attribute(self, name: str) -> Markup:
        """What puts a name's flag before an element."""
        return flagged(self.flags[name]) if name in self.flags else Markup()

    def in_text(self, text: str, teams: Collection[str]) -> str:
        """A sentence with the names of some teams as printed."""
        known = sorted({*teams, *map(self, teams)}, key=len, reverse=True)
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, known))})(?!\w)"
        return re.sub(pattern, lambda found: self(found[0]), text)

    def within(self, row: Json) -> Json:
        """A row with the names of its teams as printed."""
        return row | {key: self(row[key]) for key in _NAMED if row.get(key)}


def flagged(flag: str) -> Markup:
    """The stylesheet draws it, so that it is not sorted, copied or read out with the name."""
    return Markup(f' data-flag="{flag}"')


def names_among(teams: Collection[str]) -> Names:
    """For teams of no stated pool: those of a shipped list, if it has every one of them."""
    if all(team in club_countries() for team in teams):
        return Names(names_of(EUROPE).printed)
    return names_of(_NATIONS if all(team in _by_name() for team in teams) else None)


@cache
def names_of(pool: str | None) -> Names:
    """Only a shipped pool's teams are known. Clubs have flags where countries meet."""
    if not (kind := stated_pools().get(pool, {}).get("kind")):
        return Names()
    printed = shipped_toml("printed-names")[kind]
    if kind == "nations":
        return Names(printed, dict.fromkeys(listed_teams(str(pool)), "") | _by_name())
    clubs = club_countries() if pool == EUROPE else {}
    flags = {club: _by_name().get(countries()[code].name, "") for club, code in clubs.items()}
    return Names(printed, flags)


@cache
def race_names() -> Names:
    """Nations in races go by their Olympic codes or their names."""
    nations = shipped_toml("nations")
    flags = {name: flag_of(code) for code, names in nations.items() for name in (code, names[0])}
    return Names({code: names[0] for code, names in nations.items()}, flags)


def flag_of(nation: str | None) -> str:
    """From a nation's name, or its Olympic or UEFA code. It is empty where none is sure."""
    if not nation or nation in _catalog()["neutral"]:
        return ""
    name = countries()[nation].name if nation in countries() else nation_name(nation)
    return _by_name().get(name, "")


@cache
def _catalog() -> dict[str, Any]:
    return shipped_toml("flags")


@cache
def _by_name() -> dict[str, str]:
    return {name: _emoji(code) for name, code in _catalog()["codes"].items()}


def _emoji(code: str) -> str:
    """A pair of regional indicators, or for part of a country a black flag and tags (UTS 51)."""
    if len(code) == 2:
        return "".join(chr(_INDICATOR + ord(letter)) for letter in code)
    tags = "".join(chr(_TAG + ord(letter)) for letter in code.replace("-", "").lower())
    return f"\N{WAVING BLACK FLAG}{tags}\N{CANCEL TAG}"
