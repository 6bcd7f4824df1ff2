"""A table's matches, and the real results that fill them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from formbook.arrays import Flags, Indices, Shorts
from formbook.competitions.format import MAX_GROUP_MATCHES, Fixture
from formbook.competitions.leagues.stages import names_knockout
from formbook.competitions.match import Match, is_over, round_number
from formbook.competitions.ranking import UNPLAYED
from formbook.competitions.result_rows import fits
from formbook.competitions.schedule import Setting, round_robin, setting
from formbook.competitions.slots import key_of
from formbook.competitions.stages.table import Table
from formbook.competitions.stages.table_teams import Groups, groups_of, possible_pairs
from formbook.data.matches import SCHEMA, Row
from formbook.errors import FormbookError
from formbook.goals.scores import OVERTIME

if TYPE_CHECKING:
    from formbook.competitions.progress import Progress

_FEW = 10  # one row in so many


@dataclass(eq=False)
class TableMatches:
    """While its teams are open, a table lists every match that it may need, as not `certain`.

    Each path then keeps those that its own groups call for.
    """

    stage: Table
    matches: list[Match]
    groups: Groups | None  # the teams of each, once they are known
    index: dict[str, int]
    waits: bool = False  # for a table whose results it carries
    lacking: str | None = None  # what is missing from its fixture list
    heeds_overtime: bool = False
    first: int = 0  # its matches' position among those of all the tables

    @cached_property
    def sides(self) -> Indices:
        pairs = [(self.index[match.home], self.index[match.away]) for match in self.matches]
        return np.array(pairs, np.intp).reshape(-1, 2)

    @cached_property
    def scores(self) -> Shorts:
        """Goals as (matches, 2, 1)."""
        goals = [match.goals or (UNPLAYED, UNPLAYED) for match in self.matches]
        scores = np.array(goals, np.int16).reshape(-1, 2, 1)
        if self.heeds_overtime:
            scores[[match.overtime for match in self.matches]] += OVERTIME
        return scores

    @cached_property
    def locked(self) -> Flags:
        return np.array([match.locked for match in self.matches], np.bool_)

    @cached_property
    def by_place(self) -> Flags:
        """The possible matches that are listed both ways round, for the places to pick the host."""
        keys = [(m.number, m.home, m.away) for m in self.matches]
        listed = set(keys)
        return np.array([(number, away, home) in listed for number, home, away in keys], np.bool_)

    @property
    def finished(self) -> bool:
        ready = self.groups is not None or self.stage.ranking is not None
        return ready and not (self.waits or self.lacking) and bool(self.locked.all())

    @property
    def left(self) -> int:
        """How many of its matches have no result."""
        if self.groups is None:
            return self.stage.match_count
        return sum(match.result is None for match in self.matches)

    @property
    def days(self) -> list[date]:
        """Of its results."""
        return [day for match in self.matches if match.result and (day := match.day)]


def table_matches(
    progress: "Progress", stage: Table, rows: list[Row]
) -> tuple[TableMatches, list[Row]]:
    """The stage's matches, and the rows that are left for later stages."""
    competition = progress.competition
    waits = not all(progress.tables[earlier.key].finished for earlier in stage.carried)
    if stage.ranking:
        return TableMatches(stage, [], None, competition.index, waits), rows
    ours = _within_reach(progress, stage, rows)
    schedule = _Schedule(progress, stage)
    groups = groups_of(progress, stage, [row for row in ours if schedule.fits(row)])
    if groups is None:
        matches = list(schedule.possible())
        return TableMatches(
            stage, schedule.labelled(matches, []), None, competition.index, waits
        ), rows
    matches, taken = schedule.filled(groups, ours)
    lacking = schedule.lacking(groups, matches)
    supposed = {(m.number, m.home): m.given for m in progress.given if m.stage is stage}
    matches = [
        match._replace(given=supposed.get((match.number, match.home))) if supposed else match
        for match in schedule.labelled(list(_after_withdrawals(matches, stage)), taken)
    ]
    used = {id(row) for row in taken}
    left = [row for row in rows if id(row) not in used]
    return TableMatches(
        stage, matches, groups, competition.index, waits, lacking, competition.heeds_overtime
    ), left


def _within_reach(progress: "Progress", stage: Table, rows: list[Row]) -> list[Row]:
    """The rows that are not another stage's, by their labels or dates."""
    competition, opens = progress.competition, progress.opens(stage)
    others = {other.key for other in competition.stages} - {stage.key}
    labels = {
        label for label in {row["stage"] for row in rows} if label and key_of(label) in others
    }
    first, last = stage is competition.stages[0], stage.rules.end or date.max
    if first and rows:  # such as a cup final among the games of a regular season
        counts = Counter(row["stage"] for row in rows if row["stage"])
        few = (label for label, count in counts.items() if _FEW * count < len(rows))
        labels |= {label for label in few if names_knockout(label) and key_of(label) != stage.key}
    return [
        row
        for row in rows
        if row["stage"] not in labels
        and not (first and row["later"])
        and (row["date"] is None or opens <= row["date"] <= last)
    ]


class _Schedule:
    """Makes one table's matches."""

    def __init__(self, progress: "Progress", stage: Table) -> None:
        self._progress, self._stage, self._rules = progress, stage, stage.rules
        self._competition = competition = progress.competition
        hosts = competition.spec.hosts if stage.rules.hosts is None else stage.rules.hosts
        self._ground = Setting(first_at_home=stage.at_home, hosts=frozenset(hosts))
        self._deadline = progress.closes(stage)
        self._hosted = Counter(
            (m.home, m.away)
            for earlier in (() if stage.rules.pattern else stage.carried)
            for m in progress.tables[earlier.key].matches
        )

    def fits(self, row: Row, day: date | None = None) -> bool:
        return fits(row, day, self._deadline)

    def filled(self, groups: Groups, rows: list[Row]) -> tuple[list[Match], list[Row]]:
        """Each row takes the nearest fixture of its two teams. Results choose first."""
        names = self._competition.teams
        group_of = {names[team]: name for name, teams in groups.items() for team in teams}
        rows = [
            row for row in rows if row["home_team"] in group_of and row["away_team"] in group_of
        ]
        if self._rules.listed and not self._rules.fixtures:
            rows = self._listed(rows)
            pairs = [(row["home_team"], row["away_team"]) for row in rows]
            matches = [
                self._with(m, row) for m, row in zip(self._made(pairs, group_of), rows, strict=True)
            ]
            return matches, rows
        if self._rules.fixtures:
            matches = [self._of(k, each, group_of) for k, each in enumerate(self._rules.fixtures)]
        else:
            matches = self._made(
                [p for teams in groups.values() for p in self._pairs(teams)], group_of
            )
        free: dict[frozenset[str], list[int]] = defaultdict(list)
        for position, match in enumerate(matches):
            free[frozenset((match.home, match.away))].append(position)
        taken, lead = [], Counter[tuple[str, str]]()
        for row in sorted(rows, key=lambda row: not is_over(row)):
            theirs = free[frozenset((row["home_team"], row["away_team"]))]
            if fitting := [k for k in theirs if self._may_be(matches[k], row)]:
                position = min(fitting, key=lambda k: _distance(matches[k], row))
                matches[position] = match = self._with(matches[position], row)
                lead[match.home, match.away] += 1
                theirs.remove(position)
                taken.append(row)
        for positions in free.values() if self._stage.at_home and not self._rules.fixtures else ():
            for k in positions:  # the side that has hosted less does
                home, away = matches[k].home, matches[k].away
                if lead[home, away] > lead[away, home]:
                    home, away = away, home
                    matches[k] = matches[k]._replace(home=home, away=away)
                lead[home, away] += 1
        return matches, taken

    def possible(self) -> Iterator[Match]:
        """Every match that the stage may need, while its teams are open."""
        stage, names, meetings = self._stage, self._competition.teams, self._rules.meetings
        pairs = possible_pairs(self._progress, stage)
        if self._rules.listed or len(pairs) * max(meetings, 2) > MAX_GROUP_MATCHES:
            raise FormbookError(
                f"{self._competition.file}: the matches of {stage.title} cannot be listed until "
                "its teams are known. Forecast the stages before it in a file of their own."
            )
        for a, b in ((names[first], names[second]) for first, second in pairs):
            owed = self._hosted[b, a] - self._hosted[a, b]
            for meeting in range(meetings):
                sides = [(b, a) if meeting % 2 else (a, b)]
                if meeting == meetings - 1 and meetings % 2 and stage.at_home:
                    sides = [(a, b)] * (owed >= 0) + [(b, a)] * (owed <= 0)
                for home, away in sides:
                    yield Match(home, away, self._ground, stage, meeting, certain=False)

    def lacking(self, groups: Groups, matches: list[Match]) -> str | None:
        """A team that the rows give too few matches."""
        wanted, played = self._rules.matches, Counter(t for m in matches for t in m[:2])
        names = (self._competition.teams[team] for teams in groups.values() for team in teams)
        if not wanted or not (short := [team for team in names if played[team] < wanted]):
            return None
        return (
            f"{short[0]} has {played[short[0]]} of its {wanted} matches in {self._stage.title}. "
            "Give the rest of the fixture list with --results, with no score for those to come."
        )

    def labelled(self, matches: list[Match], rows: Sequence[Row]) -> list[Match]:
        """Divisions that share a table keep the labels that their results have."""
        competition, labels = self._competition, defaultdict[str, Counter[str]](Counter)
        group_of = {match.home: match.group for match in matches}
        for row in rows if competition.spec.stages and not competition.season else ():
            if row["tournament"]:
                labels[group_of.get(row["home_team"]) or ""][row["tournament"]] += 1
        usual = self._rules.tournament or competition.label
        chosen = {group: found.most_common(1)[0][0] for group, found in labels.items()}
        return [match._replace(label=chosen.get(match.group or "", usual)) for match in matches]

    def _may_be(self, match: Match, row: Row) -> bool:
        """A row with no score is not a listed fixture that has another host or another round."""
        if match.round and not is_over(row):
            turned = match.setting.first_at_home and match.home != row["home_team"]
            if turned or round_number(row["round"]) not in (0, round_number(match.round)):
                return False
        return self.fits(row, match.setting.date)

    def _pairs(self, teams: list[int]) -> Iterator[tuple[str, str]]:
        """After a split, a single meeting follows the pattern, or evens the earlier ones."""
        names, pattern = [self._competition.teams[team] for team in teams], self._rules.pattern
        if self._rules.meetings != 1 or not (pattern or self._stage.carried):
            yield from round_robin(names, self._rules.meetings)
            return
        for (i, a), (j, b) in combinations(enumerate(names), 2):
            owed = self._hosted[b, a] - self._hosted[a, b]
            yield (a, b) if (j + 1 in pattern[i] if pattern else owed >= 0) else (b, a)

    def _made(self, pairs: list[tuple[str, str]], group_of: dict[str, str]) -> list[Match]:
        blank = Match("", "", self._ground, self._stage, inferred=self._competition.is_long)
        return [
            blank._replace(home=home, away=away, number=number, group=group_of[home] or None)
            for number, (home, away) in enumerate(pairs, self._stage.first_match)
        ]

    def _of(self, position: int, fixture: Fixture, group_of: dict[str, str]) -> Match:
        where = setting(
            self._competition.spec, fixture, "home" if self._stage.at_home else "neutral", ""
        )
        if self._rules.hosts is not None:
            where = replace(where, hosts=self._ground.hosts)
        number = fixture.match or self._stage.first_match + position
        return Match(
            fixture.home,
            fixture.away,
            where,
            self._stage,
            number,
            group=group_of[fixture.home] or None,
            round=fixture.round,
            estimated=fixture.estimated,
            inferred=fixture.inferred,
        )

    def _with(self, match: Match, row: Row) -> Match:
        """A fixture takes its date and its host from the row, unless a tournament has set them."""
        result, round_ = row if is_over(row) else None, match.round or row["round"]
        match = match._replace(result=result, round=round_, inferred=False)
        movable = self._competition.is_long or match.setting.provisional or match.estimated
        if self._rules.fixtures and not movable:
            return match
        where = match.setting.on(row["date"])
        if row["status"] in ("postponed", "void"):
            where = self._ground
        if row["neutral"]:
            where = replace(where, first_at_home=False)
        match = match._replace(setting=where, estimated=match.estimated and not row["date"])
        # People type the winner first. Only in a league does the order say which match it was.
        either_way = result and row["typed"] and self._rules.fixtures
        if self._stage.at_home and (self._competition.season or not either_way):
            return match._replace(home=row["home_team"], away=row["away_team"])
        return match

    def _listed(self, rows: list[Row]) -> list[Row]:
        """The fixture list that the rows give. Those with no label only make up a known number."""
        rows, wanted = [row for row in rows if self.fits(row)], self._rules.matches
        if wanted is None:
            return [row for row in rows if row["claimed"]] or rows
        taken, played = [], Counter[str]()
        for row in sorted(rows, key=lambda row: not row["claimed"]):
            sides = row["home_team"], row["away_team"]
            if max(played[team] for team in sides) < wanted:
                taken.append(row)
                played.update(sides)
        return taken


def _distance(match: Match, row: Row) -> tuple[bool, timedelta]:
    turned = match.setting.first_at_home and match.home != row["home_team"]
    day = match.setting.date
    return turned, abs(row["date"] - day) if day and row["date"] else timedelta(0)


def _after_withdrawals(matches: list[Match], stage: Table) -> Iterator[Match]:
    """A withdrawn team's matches to come are forfeited, or dropped if its results only stand."""
    for match in matches:
        gone = [stage.rules.withdrawn.get(team) for team in (match.home, match.away)]
        if match.result or not any(gone):
            yield match
        elif not (all(gone) or "stand" in gone):
            home, away = (0 if how else stage.rules.forfeit_score for how in gone)
            sides = {"home_team": match.home, "away_team": match.away, "status": "awarded"}
            scores = {"home_score": home, "away_score": away, "row": None}
            yield match._replace(result=dict.fromkeys(SCHEMA) | sides | scores)
