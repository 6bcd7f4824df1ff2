"""A competition file to start from, written for a list of teams."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count, pairwise, product
from math import comb
from string import ascii_uppercase

from formbook.errors import FormbookError

_ROUNDS = {2: "Final", 4: "Semi-final", 8: "Quarter-final"}


@dataclass(frozen=True)
class Starter:
    title: str
    teams: Sequence[str]
    pool: str | None
    start: date
    hosts: Sequence[str]
    groups: int
    advance: int
    best: int
    meetings: int
    legs: int
    third_place: bool

    def toml(self) -> str:
        return "\n".join([*self._head(), *self._groups(), *self._rounds(), *_PLAYED]) + "\n"

    def _head(self) -> Iterator[str]:
        yield f"title = {_text(self.title)}"
        if self.pool:
            yield f"pool = {_text(self.pool)}  # whose ratings to use"
        else:
            yield '# pool = "my-league"  # without one, teams are rated from --results alone'
        yield '# tournament = "Gulf Cup"  # its name in results files, if that is not the title'
        yield f"start = {self.start}  # results from this day on can be its matches"
        yield f"hosts = {_text(self.hosts)}  # teams that play at home throughout"
        if not self.groups:
            yield f"teams = {_text(self.teams)}"

    def _draw(self) -> dict[str, Sequence[str]]:
        """Teams are taken in the order given: the first few are group A."""
        size, larger = divmod(len(self.teams), self.groups)
        if size < max(2, self.advance + bool(self.best)):
            raise FormbookError(
                f"{len(self.teams)} teams are too few for {self.groups} groups with {self.advance} "
                "going through from each. Lower --groups, --advance or --best."
            )
        letters = product(ascii_uppercase, repeat=1 if self.groups <= 26 else 2)
        starts = [g * size + min(g, larger) for g in range(self.groups + 1)]
        return {"".join(next(letters)): self.teams[a:b] for a, b in pairwise(starts)}

    def _groups(self) -> Iterator[str]:
        if not self.groups:
            return
        yield "\n[groups]"
        yield from (f"{name} = {_text(teams)}" for name, teams in self._draw().items())
        yield _GROUP_STAGE.format(meetings=self.meetings)
        if self.best:
            yield f"\n[best]  # T1 is the best of them, T2 the next\nplace = {self.advance + 1}"
            yield f"count = {self.best}"
            yield 'tiebreaks = ["points", "goal_difference", "goals_scored", "cards", "lots"]'

    def _seeds(self) -> list[str]:
        if not self.groups:
            return list(self.teams)
        names = list(self._draw())
        # Winners meet the runners-up of the neighbouring group, in the other half of the bracket.
        crossed = [names[min(g ^ 1, len(names) - 1)] for g in reversed(range(len(names)))]
        order = [names if place % 2 else crossed for place in range(1, self.advance + 1)]
        places = [f"{place}{name}" for place, groups in enumerate(order, 1) for name in groups]
        return places + [f"T{k + 1}" for k in range(self.best)]

    def _rounds(self) -> Iterator[str]:
        seeds, order = self._seeds(), [0]
        if len(seeds) < 2:
            return
        while len(order) < len(seeds):
            order = [seed for top in order for seed in (top, 2 * len(order) - 1 - top)]
        slots = [seeds[seed] if seed < len(seeds) else "bye" for seed in order]
        if self.groups > 1:
            _part_group_mates(slots)
        sizes = map(len, self._draw().values()) if self.groups else ()
        numbers = count(1 + self.meetings * sum(comb(n, 2) for n in sizes))
        while len(slots) > 1:
            ties = [(next(numbers), *slots[k : k + 2]) for k in range(0, len(slots), 2)]
            name = _ROUNDS.get(len(slots), f"Round of {len(slots)}")
            yield _round(name, ties, self.legs if len(ties) > 1 else 1)
            if self.third_place and len(ties) == 2 and "bye" not in slots:
                yield _round(
                    "Third place", [(next(numbers), f"L{ties[0][0]}", f"L{ties[1][0]}")], 1
                )
            slots = [f"W{number}" for number, *_ in ties]


def _part_group_mates(slots: list[str]) -> None:
    """Swap opponents until no first-round tie is between two places of one group."""
    group = [slot.lstrip("0123456789") if slot[0].isdigit() else None for slot in slots]
    for k in range(0, len(slots), 2):
        if group[k] and group[k] == group[k + 1]:
            others = (
                j for j in range(0, len(slots), 2) if group[k] not in (group[j], group[j + 1])
            )
            if (j := next((j for j in others if slots[j + 1] != "bye"), None)) is not None:
                for column in (slots, group):
                    column[k + 1], column[j + 1] = column[j + 1], column[k + 1]  # type: ignore


def _round(name: str, ties: Sequence[tuple[object, ...]], legs: int) -> str:
    rows = (f"  {{ match = {n}, home = {_text(a)}, away = {_text(b)} }},\n" for n, a, b in ties)
    rules = f"legs = {legs}\nextra_time = true\n" + "away_goals = false\n" * (legs == 2)
    return f"\n[[rounds]]\nname = {_text(name)}\n{rules}ties = [\n{''.join(rows)}]"


def _text(value: object) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


_GROUP_STAGE = """
[group_stage]
points = {{ win = 3, draw = 1, loss = 0 }}
meetings = {meetings}  # once is on neutral ground; more is home and away
tiebreaks = [
  "points",
  "head_to_head_points",
  "head_to_head_goal_difference",
  "head_to_head_goals_scored",
  "reapply_head_to_head",
  "goal_difference",
  "goals_scored",
  "cards",
  "lots",
]
# To give dates and venues, list every match:
# fixtures = [{{ date = 2027-01-07, home = "...", away = "...", venue = "..." }}]"""

_PLAYED = (
    "\n# Results can be kept here, or passed with --results:",
    "# [played]",
    '# results = [{ date = 2027-01-07, home = "...", away = "...", score = [2, 1] }]',
)
