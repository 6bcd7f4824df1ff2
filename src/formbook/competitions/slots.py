"""Slots: the numbered places that teams hold as a competition is played, and their names.

The first slots are the teams themselves. Each stage takes some slots and fills new ones: a table
its places, and a knockout round each tie's winner and loser. Playing a competition is filling an
array that has one row a slot and one column a path.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from formbook.competitions.format import Flaw
from formbook.errors import did_you_mean

EMPTY = -1
THIRD_PLACE = "third_place"

_KEYS = {"quarter_final": "qf", "semi_final": "sf", "quarterfinal": "qf", "semifinal": "sf"}
_TITLES = {"qf": "Quarter-final", "sf": "Semi-final"}
_PLACES = re.compile(r"(\d{1,3})(?:-(\d{1,3}))? ?(.*)")


def key_of(name: str) -> str:
    """A stage's name as JSON has it: `Round of 16` is `r16`."""
    words = re.sub(r"\W+", "_", name.lower()).strip("_").replace("finals", "final")
    key = _KEYS.get(words, re.sub(r"^(?:round_of|last)_(\d+)$", r"r\1", words))
    return THIRD_PLACE if key.startswith((THIRD_PLACE, "3rd_place")) else key


def title_of(name: str) -> str:
    key = key_of(name)
    if re.fullmatch(r"r\d+", key):
        return f"Round of {key[1:]}"
    plain = key in (THIRD_PLACE, "final") or name.islower()
    return _TITLES.get(key, key.replace("_", " ").capitalize() if plain else name)


def looks_like_slot(name: str) -> bool:
    """A team with such a name, unless it is in the first table, must be listed in `teams`."""
    return bool(re.search(r"[:*]|^[WLT]\d+\b|^\d{1,3}(?![\d.])", name))


class Slots:
    """A name with no stage before it means the latest stage that has such a slot."""

    def __init__(self, teams: Sequence[str]) -> None:
        self.teams = {team: number for number, team in enumerate(teams)}
        self.size = len(teams)
        self.places: dict[str, dict[tuple[int, str], int]] = {}  # by stage, place and group
        self._names: dict[str, dict[str, int]] = {}

    def add(self, count: int) -> range:
        self.size += count
        return range(self.size - count, self.size)

    def name(self, stage: str, name: str, slot: int) -> None:
        if name in self.teams and not name.isdecimal():
            raise Flaw("teams", f'"{name}" would stand for two things. Rename or renumber one.')
        self._names.setdefault(stage, {})[name] = slot

    def name_place(self, stage: str, place: int, group: str, slot: int) -> None:
        self.places.setdefault(stage, {})[place, group] = slot
        self.name(stage, f"{place}{group}", slot)

    def find(self, text: str) -> list[int]:
        """The slots that a name stands for: "1A", "W37", "9-16", "1*", "W*" or "W1/W2"."""
        if text in self.teams:
            return [self.teams[text]]
        stage, _, name = text.rpartition(":")
        stages = [key_of(stage)] if stage else reversed(self._names)
        for key in stages:
            parts = [self._in_stage(key, part.strip()) for part in name.split("/")]
            if all(parts):
                return [slot for part in parts for slot in part]
        return []

    def require(self, names: Iterable[str], place: str) -> list[int]:
        found = []
        for name in names:
            if not (slots := self.find(name)):
                if re.fullmatch(r"[WL]\d+", name):
                    raise Flaw(place, f'"{name}" needs a match {name[1:]} in an earlier round.')
                mend = did_you_mean(name, self.teams) or (
                    ' Write a place ("1A", "9-16"), a winner ("W37"), a loser ("L49"), one of the'
                    ' [best] ("T1", "3CDE"), "bye", or a team listed in `teams`.'
                )
                raise Flaw(place, f'unknown slot "{name}".{mend}')
            found += slots
        return found

    def _in_stage(self, stage: str, name: str) -> list[int]:
        names, places = self._names.get(stage, {}), self.places.get(stage, {})
        if name in names:
            return [names[name]]
        if name in ("W*", "L*"):
            return [slot for known, slot in names.items() if known[0] == name[0]]
        if not (found := _PLACES.fullmatch(name)):
            return []
        wanted = range(int(found[1]), int(found[2] or found[1]) + 1)
        slots = [
            [slot for (k, group), slot in places.items() if k == n and _is_group(group, found[3])]
            for n in wanted
        ]
        return [slot for level in slots for slot in level] if all(slots) else []


def _is_group(group: str, pattern: str) -> bool:
    return group == pattern or (bool(group) and fnmatchcase(group, pattern))
