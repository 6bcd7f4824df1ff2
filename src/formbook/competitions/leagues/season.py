"""One season of a league, as far as it has got."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
import polars as pl

from formbook.arrays import Indices, Shorts
from formbook.competitions.format import MAX_GROUP, MAX_GROUP_MATCHES
from formbook.competitions.leagues import inference
from formbook.competitions.leagues.clubs import among
from formbook.competitions.leagues.fixtures import Match, estimate_dates, match_of, round_robins
from formbook.competitions.leagues.format import Adjustment, Rules, SeasonFacts
from formbook.competitions.ranking import UNPLAYED
from formbook.data.matches import HAS_RESULT, Row, conform, place
from formbook.errors import FormbookError

_USUAL_LENGTH = timedelta(285)


class Season:
    """`matches` are the round robins, and after a split every ordered pair once more.

    Which of those last are played depends on the table, so each path picks its own.
    `later` rows are known to follow the round robins. A `doubt` says why the matches to come are
    not known: such a season has a table and no forecast.
    """

    def __init__(
        self,
        title: str,
        label: str,
        division: str | None,
        rules: Rules,
        facts: SeasonFacts,
        rows: pl.DataFrame,
        later: Sequence[Row] = (),
        doubt: str | None = None,
    ) -> None:
        self.title, self.label = f"{title} {label}", label
        self.division, self.rules, self.doubt = division, rules, doubt
        self.orders, self.notes = facts.orders, list[str]()
        self.teams = sorted(team for team in facts.teams if facts.withdrawn.get(team) != "expunge")
        self.index = {team: number for number, team in enumerate(self.teams)}
        self.meetings = 2 if rules.meetings is None else rules.meetings
        self.zones = inference.zones(rules, len(self.teams))
        self._check(rows.height)

        rows = among(rows, self.teams)
        self.matches, surplus = round_robins(self.teams, self.meetings, rows)
        self._report_repeats(rows)
        self._withdraw(facts.withdrawn)
        self.regular = len(self.matches)
        self.first_phase_over = all(match.over for match in self.matches)
        self._marked = [
            row for row in later if {row["home_team"], row["away_team"]} <= {*self.teams}
        ]
        self._left_over = self._split([*surplus, *self._marked])
        self.later = [row for row in self._left_over if row["home_score"] is not None]

        days = rows.filter(HAS_RESULT)["date"].drop_nulls().sort()
        opening = [
            *rows["date"].drop_nulls().sort().head(1),
            inference.window(label, rows)[0] + timedelta(40),
        ]
        self.start: date = facts.start or opening[0]
        self.results_to: date | None = days[-1] if len(days) else None
        self.resumes = max(self.start, (self.results_to or date.min) + timedelta(1))
        self._date(facts.end or self.start + _USUAL_LENGTH)
        self.adjustments = self._counted(facts.adjustments)

    @cached_property
    def sides(self) -> Indices:
        return np.array([(self.index[m.home], self.index[m.away]) for m in self.matches], np.intp)

    @cached_property
    def scores(self) -> Shorts:
        """Goals as (matches, 2, 1)."""
        scores = [match.score or (UNPLAYED, UNPLAYED) for match in self.matches]
        return np.array(scores, np.int16)[..., None]

    @cached_property
    def remaining(self) -> list[int]:
        """Positions in `matches` of those that may yet be played."""
        again = self.matches[self.regular :]
        met = {frozenset((match.home, match.away)) for match in again if match.over}
        met = met if self._meetings_after_split == 1 else set()
        return [
            k
            for k, match in enumerate(self.matches)
            if not match.over
            and not self.finished
            and (k < self.regular or frozenset((match.home, match.away)) not in met)
        ]

    @property
    def played(self) -> int:
        return sum(match.over for match in self.matches)

    @property
    def total(self) -> int:
        top = self.rules.split.top if self.rules.split else None
        halves = (top, len(self.teams) - top) if top else ()
        return self.regular + self._meetings_after_split * sum(comb(size, 2) for size in halves)

    @property
    def finished(self) -> bool:
        return self.played >= self.total and not self.doubt

    @property
    def _meetings_after_split(self) -> int:
        return self.rules.split.meetings if self.rules.split else 0

    def plays_on(self, team: str) -> bool:
        """Whether a club has matches after the table's own."""
        return any(team in (row["home_team"], row["away_team"]) for row in self._left_over)

    @property
    def split_on(self) -> date | None:
        """The day of the first result after the split."""
        return min(
            (m.date for m in self.matches[self.regular :] if m.score and m.date), default=None
        )

    @property
    def last_day(self) -> date:
        return max([self.resumes, *(match.date for match in self.matches if match.date)])

    def is_certain(self, position: int) -> bool:
        """Whether a match will be played whatever happens. After a split, a listed one will."""
        return position < self.regular or self.matches[position].row is not None

    def coming(self, each: int = 3) -> list[int]:
        """Positions in `matches` of every club's next few."""
        found, met = [], Counter[str]()
        for k in sorted(self.remaining, key=lambda k: self.matches[k].date or date.max):
            sides = self.matches[k].home, self.matches[k].away
            if self.is_certain(k):
                found += [k] * (min(met[team] for team in sides) < each)
                met.update(sides)
        return found

    def fixtures(self, positions: Sequence[int]) -> pl.DataFrame:
        """Matches as a model reads them. An overdue one is taken to be played next."""
        chosen = [self.matches[k] for k in positions]
        columns = {
            "date": [max(match.date or self.resumes, self.resumes) for match in chosen],
            "home_team": [match.home for match in chosen],
            "away_team": [match.away for match in chosen],
            "neutral": [match.row and match.row["neutral"] for match in chosen],
        }
        labels = {"tournament": self.division, "season": self.label}
        frame = pl.DataFrame(columns | {key: [text] * len(chosen) for key, text in labels.items()})
        return conform(frame)

    def adjusted(self, since: date = date.min, before: date = date.max) -> Shorts:
        """Point adjustments between two days, as (teams, 1). Undated ones come first."""
        totals = np.zeros((len(self.teams), 1), np.int16)
        for adjustment in self.adjustments:
            if since <= (adjustment.date or date.min) < before:
                totals[self.index[adjustment.team]] += adjustment.points
        return totals

    def _check(self, listed: int) -> None:
        clubs, split = len(self.teams), self.rules.split
        matches = self.meetings * comb(clubs, 2) or listed
        if not 2 <= clubs <= MAX_GROUP or matches > MAX_GROUP_MATCHES:
            raise FormbookError(
                f"{self.title} has {clubs} clubs. A league has 2 to {MAX_GROUP}, and at most "
                f"{MAX_GROUP_MATCHES:,} matches. Give the results of one league."
            )
        for name, (first, last) in self.zones.items():
            if not 1 <= first <= last <= clubs:
                raise FormbookError(f"{self.title}, zones.{name}: give places from 1 to {clubs}.")
        if any(decider.place >= clubs for decider in self.rules.deciders):
            raise FormbookError(f"{self.title}, deciders: give a place above {clubs}.")
        if split:
            pairs = sorted(sorted((k, g)) for k, met in enumerate(split.hosts, 1) for g in met)
            whole = list(map(list, combinations(range(1, split.top + 1), 2)))
            if split.top >= clubs or (split.hosts and (pairs != whole or clubs != 2 * split.top)):
                raise FormbookError(
                    f"{self.title}, split: `top` must leave clubs below it, and `hosts` needs two "
                    "equal halves and must list each pair of places in a half once."
                )

    def _report_repeats(self, rows: pl.DataFrame) -> None:
        match = pl.struct("date", "home_team", "away_team")
        dated = pl.col("date").filter(HAS_RESULT).n_unique() > 1
        for row in rows.filter(HAS_RESULT, dated, ~match.is_first_distinct()).head(1).to_dicts():
            self.notes.append(
                f"{place(row)}: {row['home_team']} v {row['away_team']} is listed twice on "
                f"{row['date']}, and taken as two meetings. If it was one, delete a row."
            )

    def _withdraw(self, withdrawn: Mapping[str, str]) -> None:
        kept = []
        for match in self.matches:
            gone = [withdrawn.get(team) for team in (match.home, match.away)]
            if not match.over and any(gone):
                if all(gone) or "stand" in gone:
                    continue
                goals = self.rules.forfeit_score
                match = Match(match.home, match.away, score=(0, goals) if gone[0] else (goals, 0))
            kept.append(match)
        self.matches = kept

    def _split(self, surplus: list[Row]) -> list[Row]:
        """Add the matches after a split, and return the rows that are still left over."""
        if not self.rules.split:
            return surplus
        again = {(a, b): Match(a, b) for a in self.teams for b in self.teams if a != b}
        left, room = [], self.total - self.regular
        for row in sorted(surplus, key=lambda row: row["date"] or date.max):
            pair = row["home_team"], row["away_team"]
            met = again[pair].row or (self._meetings_after_split == 1 and again[pair[::-1]].row)
            if self.first_phase_over and room and not met:
                again[pair], room = match_of(row), room - 1
            else:
                left.append(row)
        self.matches += again.values()
        return left

    def _date(self, end: date) -> None:
        open_ = [match for match in self.matches[: self.regular] if not match.over]
        share = len(open_) / max(self.total - self.played, 1)
        until = self.resumes + (end - self.resumes) * share
        estimate_dates(self.matches[: self.regular], self.teams, self.resumes, until)
        last = max([self.resumes, *(match.date for match in open_ if match.date)])
        for match in self.matches[self.regular :]:
            if not match.date:
                match.date, match.estimated = last + max(end - last, timedelta(14)) / 2, True

    def _counted(self, adjustments: Sequence[Adjustment]) -> list[Adjustment]:
        """Nobody knows since when an undated adjustment was in force, so it waits for the end."""
        counted = []
        for adjustment in (a for a in adjustments if a.team in self.index):
            if adjustment.date or self.first_phase_over:
                counted.append(adjustment)
            else:
                self.notes.append(
                    f"{adjustment.team}'s {adjustment.points:+} points have no announcement date, "
                    "and count only in the completed table."
                )
        return counted

    def report_surplus(self, rows: Sequence[Row]) -> None:
        """Say which results are left out of the table. A typed one in mid-season is refused."""
        if later := sum(row in self._marked for row in rows):
            self.notes.append(f"Results of later stages ({later}) count only for the ratings.")
        if not (rows := [row for row in rows if row not in self._marked]):
            return
        row, regular = rows[0], self.matches[: self.regular]
        match = f"{place(row)}: {row['home_team']} v {row['away_team']} on {row['date']}"
        day, few = row["date"] or date.max, len(self.teams) // 2
        late = sum(not m.over or (m.date or date.min) > day for m in regular) < few
        if row["typed"] and not late:
            raise FormbookError(
                f"{match} is one meeting too many. Delete the row of theirs that is no league "
                "match or give it another `tournament`, or else pass --meetings N."
            )
        why = "is taken as a play-off" if late else "is one meeting too many"
        more = f" So are {len(rows) - 1} more." if len(rows) > 1 else ""
        self.notes.append(f"{match} {why}, and is left out of the table.{more}")
