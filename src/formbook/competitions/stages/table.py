"""A table stage as its format defines it. A ranking is a table with no matches of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, combinations
from math import comb

import numpy as np

from formbook.arrays import Flags, Indices, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.format import (
    MAX_GROUP,
    MAX_GROUP_MATCHES,
    Flaw,
    Format,
    RankingSection,
    TableSection,
)
from formbook.competitions.ranking import rivals
from formbook.competitions.schedule import setting
from formbook.competitions.slots import Slots, key_of, title_of
from formbook.errors import did_you_mean


@dataclass(eq=False)
class Table:
    """Its rows run group by group. `entering` and `places` have a slot for each row."""

    rules: TableSection
    groups: dict[str, range]  # a single table's name is empty
    entering: tuple[int, ...]  # in a drawn table, pot by pot
    places: range
    carried: tuple["Table", ...] = ()
    continues: bool = False  # its groups are runs of places in the table before, as after a split
    first_match: int = 1
    pot_of: Indices = field(default_factory=lambda: np.zeros(0, np.intp))  # by row of `entering`
    ranking: RankingSection | None = None
    best: Sequence[int] = ()  # a ranking's slots T1, T2 and so on
    mirror: "Table | None" = None  # T1 is the opponent of that ranking's first entrant, and so on
    allocation: dict[frozenset[int], list[int]] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return key_of(self.rules.name)

    @cached_property
    def title(self) -> str:
        return title_of(self.rules.name)

    @property
    def ordered(self) -> bool:
        """Whether its places run from first to last across all its groups."""
        return self.continues or len(self.groups) == 1

    @property
    def at_home(self) -> bool:
        """Whether the side named first in a match is at home."""
        usual = "home" if self.rules.meetings != 1 or self.rules.listed else "neutral"
        return (self.rules.grounds or usual) == "home"

    @cached_property
    def group_of(self) -> Indices:
        """The number of each row's group."""
        return np.repeat(np.arange(len(self.groups)), [len(rows) for rows in self.groups.values()])

    @cached_property
    def first_rows(self) -> Indices:
        """For each row, the first of its group."""
        return np.array([rows[0] for rows in self.groups.values()])[self.group_of]

    @cached_property
    def positions(self) -> Indices:
        """The place that each row stands for, from 0."""
        return np.arange(len(self.places)) - self.first_rows * (not self.continues)

    @cached_property
    def halving(self) -> Shorts:
        """By row: 0 where points are carried whole, 1 where halved upwards, and 2 downwards."""
        carry, ways = self.rules.carry, {"half_up": 1, "half_down": 2}
        by_group = [carry[name] if isinstance(carry, dict) else carry for name in self.groups]
        return np.array([ways.get(way or "", 0) for way in by_group], np.int16)[self.group_of]

    @cached_property
    def rivals(self) -> Indices:
        return rivals(list(self.groups.values()))

    @cached_property
    def hosts(self) -> Flags:
        """Whether one place in a group hosts another: by the pattern, or else the higher does."""
        places, pattern = np.arange(MAX_GROUP), self.rules.pattern
        if not pattern:
            return places[:, None] < places
        return np.array([np.isin(places + 1, guests) for guests in pattern])

    @cached_property
    def allocated(self) -> Shorts:
        """The row that fills each best slot, by the bits of the groups that go through."""
        rows = np.zeros((len(self.best), 2 ** len(self.places)), np.int16)
        for through, filled in self.allocation.items():
            rows[:, sum(1 << group for group in through)] = filled
        return rows

    def surplus_from(self, source: "Table") -> int | None:
        """Between groups of different sizes, matches against this place (from 0) and lower go."""
        entering = {slot - source.places.start for slot in self.entering}
        sizes = {len(rows) for rows in source.groups.values() if entering.intersection(rows)}
        equalise = self.ranking and self.ranking.equalise and len(entering) < len(source.places)
        return min(sizes) if equalise and len(sizes) > 1 else None

    @cached_property
    def counted(self) -> tuple["Table", ...]:
        """The tables whose records it holds: itself, and all that it carries."""
        return (self, *(table for stage in self.carried for table in stage.counted))

    @property
    def match_count(self) -> int:
        rules = self.rules
        if self.ranking or rules.listed:
            return len(rules.fixtures) or len(self.places) * (rules.matches or 0) // 2
        return rules.meetings * sum(comb(len(rows), 2) for rows in self.groups.values())


def table(
    spec: Format, rules: TableSection, slots: Slots, earlier: Sequence[Table], place: str
) -> Table:
    """Check a table's section, and give it its slots."""
    _check_rules(rules.tiebreaks, tiebreaks.IN_TABLES, place)
    pots = [slots.require(pot, place) for pot in rules.pots]
    if pots:
        entering = [slot for pot in pots for slot in pot]
        sizes = _drawn_sizes(rules, [*map(len, pots)], slots, place)
    else:
        listed = rules.groups or {"": rules.teams or tuple(slots.teams)}
        members = {name: slots.require(names, place) for name, names in listed.items()}
        entering = [slot for group in members.values() for slot in group]
        sizes = {name: len(group) for name, group in members.items()}
    if not all(2 <= size <= MAX_GROUP for size in sizes.values()):
        raise Flaw(place, f"each of its tables needs 2 to {MAX_GROUP} teams.")
    if isinstance(rules.carry, dict) and rules.carry.keys() != sizes.keys():
        raise Flaw(f"{place}.carry", f"give one for each of its groups: {', '.join(sizes)}.")
    carried = _carried(rules.of, earlier, place) if rules.carry else ()
    stage = _table(rules, sizes, entering, carried, slots, place)
    stage.pot_of = np.repeat(np.arange(len(pots)), [*map(len, pots)])
    if (total := stage.match_count) > MAX_GROUP_MATCHES:
        raise Flaw("groups", f"they make {total:,} matches; the limit is {MAX_GROUP_MATCHES:,}.")
    _check_pattern(stage, place)
    _check_fixtures(spec, stage, slots, f"{place}.fixtures")
    return stage


def ranking(rules: RankingSection, slots: Slots, earlier: Sequence[Table], place: str) -> Table:
    """A ranking compares some places of earlier tables, or adds those tables up."""
    _check_rules(rules.tiebreaks, tiebreaks.IN_RANKINGS, place)
    carried = _carried(rules.of, earlier, place)
    source = carried[0]
    if rules.count and not rules.teams:
        if rules.count > len(source.groups) or rules.place > min(map(len, source.groups.values())):
            raise Flaw(place, f"{rules.count} groups must each have a place {rules.place}.")
        entering = [source.places[rows[rules.place - 1]] for rows in source.groups.values()]
    else:
        entering = slots.require(rules.teams, place) or [*source.places]
    section = TableSection(name=rules.name, tiebreaks=rules.tiebreaks, carry="whole")
    stage = _table(section, {"": len(entering)}, entering, carried, slots, place)
    stage.ranking = rules
    if rules.mirror:
        (stage.mirror,) = _carried([rules.mirror], earlier, place)
        if not stage.mirror.ranking or not len(stage.mirror.places) == rules.count <= len(entering):
            raise Flaw(f"{place}.mirror", "name a ranking that has as many teams as this `count`.")
    stage.best = (
        slots.add(rules.count) if rules.table or rules.mirror else stage.places[: rules.count]
    )
    for number, slot in enumerate(stage.best, 1):
        slots.name(stage.key, f"T{number}", slot)
    return stage


def _table(
    rules: TableSection,
    sizes: dict[str, int],
    entering: list[int],
    carried: tuple[Table, ...],
    slots: Slots,
    place: str,
) -> Table:
    if len(set(entering)) < len(entering):
        raise Flaw(place, "a team or a place is in it twice. List each once.")
    ends = list(accumulate(sizes.values()))
    groups = {name: range(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}
    continues = len(carried) == 1 and carried[0].ordered and entering == [*carried[0].places]
    stage = Table(rules, groups, tuple(entering), slots.add(len(entering)), carried, continues)
    for name, rows in groups.items():
        for position, row in enumerate(rows, 1):
            slots.name_place(stage.key, position, name, stage.places[row])
            if continues:
                slots.name_place(stage.key, row + 1, "", stage.places[row])
    return stage


def _carried(names: Sequence[str], earlier: Sequence[Table], place: str) -> tuple[Table, ...]:
    """The tables named, or else the last one that had matches."""
    known = {stage.key: stage for stage in earlier}
    for name in names:
        if key_of(name) not in known:
            titles = [stage.title for stage in earlier]
            raise Flaw(f"{place}.of", f'"{name}" is no earlier table.{did_you_mean(name, titles)}')
    found = [known[key_of(name)] for name in names] or [s for s in earlier if not s.ranking][-1:]
    if not found:
        raise Flaw(place, "there is no earlier table to take results from.")
    title, times = Counter(t.title for stage in found for t in stage.counted).most_common(1)[0]
    if times > 1:
        raise Flaw(
            f"{place}.of",
            f'"{title}" would count twice. Name it once, and not beside a table that carries it.',
        )
    return tuple(found)


def _drawn_sizes(rules: TableSection, pots: list[int], slots: Slots, place: str) -> dict[str, int]:
    if not rules.groups or any(size % len(rules.groups) for size in pots):
        raise Flaw(place, "name its `groups`, and give each pot as many teams for every one.")
    size = sum(pots) // len(rules.groups)
    for name, teams in rules.groups.items():
        if len(teams) not in (0, size) or not set(teams) <= slots.teams.keys():
            raise Flaw(place, f"list the {size} teams that were drawn in {name}, or none.")
    return dict.fromkeys(rules.groups, size)


def _check_rules(rules: tuple[str, ...], allowed: tuple[str, ...], place: str) -> None:
    if problem := tiebreaks.fault(rules, allowed):
        raise Flaw(f"{place}.tiebreaks", problem)


def _check_pattern(stage: Table, place: str) -> None:
    if pattern := stage.rules.pattern:
        pairs = sorted(sorted((k, guest)) for k, met in enumerate(pattern, 1) for guest in met)
        whole = list(map(list, combinations(range(1, len(pattern) + 1), 2)))
        if pairs != whole or {len(pattern)} != {*map(len, stage.groups.values())}:
            raise Flaw(
                place,
                "its pattern of hosts needs equal groups, and must list each pair of places once.",
            )


def _check_fixtures(spec: Format, stage: Table, slots: Slots, place: str) -> None:
    """Listed fixtures are between named teams, and make whole round robins or `matches` each."""
    rules, names = stage.rules, list(slots.teams)
    if not rules.fixtures:
        return
    if rules.pots or max(stage.entering) >= len(names):
        raise Flaw(place, "its teams are not known yet. Give its fixtures as rows of results.")
    group_of = {names[slot]: stage.group_of[row] for row, slot in enumerate(stage.entering)}
    for position, fixture in enumerate(rules.fixtures, 1):
        home, away, here = fixture.home, fixture.away, f"{place} #{position}"
        for team in (home, away):
            if team not in group_of:
                raise Flaw(here, f'"{team}" is in no group.{did_you_mean(team, group_of)}')
        if home == away or (group_of[home] != group_of[away] and not rules.listed):
            raise Flaw(here, f"{home} v {away} is not two teams of one group.")
        setting(spec, fixture, "neutral", here)
    played = Counter(team for fixture in rules.fixtures for team in (fixture.home, fixture.away))
    for team in group_of if rules.matches else ():
        if played[team] != rules.matches:
            raise Flaw(place, f"{team} has {played[team]}, but matches = {rules.matches}.")
    met = Counter(frozenset((fixture.home, fixture.away)) for fixture in rules.fixtures)
    for rows in () if rules.listed else stage.groups.values():
        for a, b in combinations((names[stage.entering[row]] for row in rows), 2):
            if (times := met[frozenset((a, b))]) != rules.meetings:
                raise Flaw(
                    place,
                    f"{a} v {b} is listed {times} times, but meetings = {rules.meetings}. "
                    "List every match, or leave the fixtures out.",
                )
