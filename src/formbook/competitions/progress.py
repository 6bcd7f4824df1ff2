"""Which results belong to a tournament, and so how far it has got."""

from collections.abc import Sequence
from copy import copy, deepcopy
from datetime import date, timedelta
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from formbook.competitions.bracket import Pairing, Stage
from formbook.competitions.facts import DOUBLE_FORFEIT, Facts, lead, of
from formbook.competitions.schedule import Setting
from formbook.competitions.tournament import Tournament
from formbook.data.matches import Row, place

if TYPE_CHECKING:
    from formbook.competitions.seating import Draw

_TIME_ZONES = timedelta(1)
_SAME_EDITION = timedelta(30)


class Meeting(NamedTuple):
    """A match whose two teams are known, with its result if it has one."""

    number: int
    stage: Stage | None  # None in the groups
    leg: int
    home: str
    away: str
    setting: Setting
    result: Row | None

    @property
    def host(self) -> str | None:
        return self.setting.host(self.home, self.away)

    @property
    def day(self) -> date | None:
        return self.result["date"] if self.result else self.setting.date

    @property
    def score(self) -> str | None:
        return f"{of(self.result, self.home)}-{of(self.result, self.away)}" if self.result else None


class Misfit(NamedTuple):
    place: str
    message: str
    claimed: bool  # the row is certainly this tournament's, so it must not be passed over
    premature: bool = False  # it may fit once earlier results have come


class Progress:
    """Rows are taken in date order. Each fills a group fixture or a leg of an open tie."""

    def __init__(
        self, tournament: Tournament, matches: pl.DataFrame, orders: Sequence[Sequence[str]] = ()
    ) -> None:
        self.tournament = tournament
        self.facts = Facts(orders=[*map(tuple, orders), *tournament.spec.played.orders])
        self.misfits: list[Misfit] = []
        self._fixtures: dict[frozenset[str], list[int]] = {}
        for position, match in enumerate(tournament.matches):
            self._fixtures.setdefault(frozenset((match.home, match.away)), []).append(position)
        days = [pairing.legs[0].date for _, pairing in tournament.bracket.pairings]
        self._knockouts_begin = min(filter(None, days), default=date.max)
        self._rows = _candidates(tournament, matches).to_dicts()
        for row in self._rows:
            self._take(row)

    @property
    def groups_finished(self) -> bool:
        return len(self.facts.group_results) == len(self.tournament.matches)

    @property
    def finished(self) -> bool:
        ties = self.tournament.bracket.pairings
        return self.groups_finished and len(self.facts.winners) == len(ties)

    @cached_property
    def draw(self) -> "Draw":
        """The brackets that are still possible. Only for a finished group stage."""
        from formbook.competitions.seating import Draw  # slow to load, and rarely needed

        return Draw(self.tournament, self.facts)

    def fork(self) -> "Progress":
        """A copy whose facts may be added to."""
        other = copy(self)
        other.facts = deepcopy(self.facts)
        vars(other).pop("draw", None)
        return other

    def meetings(self) -> list[Meeting]:
        """Every group match, and every knockout match whose teams are certain."""
        results = self.facts.group_results
        found = [
            Meeting(match.number, None, 0, match.home, match.away, match.setting, results.get(k))
            for k, match in enumerate(self.tournament.matches)
        ]
        for stage, pairing in self.tournament.bracket.pairings if self.groups_finished else ():
            teams = self.facts.pairings.get(pairing.number) or self.draw.certain(pairing)
            played = dict(enumerate(self.facts.legs.get(pairing.number, [])))
            for leg, setting in enumerate(pairing.legs if teams else ()):
                assert teams
                sides = teams[leg], teams[1 - leg]
                found.append(Meeting(pairing.number, stage, leg, *sides, setting, played.get(leg)))
        return found

    def eliminated(self) -> list[str]:
        """The teams that are certainly out of the running, once the groups are over."""
        cup = self.tournament
        if not self.groups_finished or cup.bracket.champion is None:
            return []
        waiting, beaten = [cup.bracket.champion], []
        for stage in cup.bracket.main:
            for tie in stage.pairings:
                if tie.number not in self.facts.winners:
                    waiting += stage.pot or tie.seats
                elif stage.pot:
                    beaten.append(tie.loser)
        alive = self.draw.occupants(list(set(waiting))) - self.draw.occupants(beaten)
        return [team for number, team in enumerate(cup.teams) if number not in alive]

    def _take(self, row: Row) -> None:
        cup, teams = self.tournament, (row["home_team"], row["away_team"])
        scored = row["home_score"] is not None
        if not row["during"]:
            self._reject(row, f"it is dated {row['date']}, outside {cup.start} to {cup.end}.")
        elif outsiders := [team for team in teams if team not in cup.index]:
            self._reject(row, f"{outsiders[0]} is not in it.")
        elif (position := self._group_fixture(row)) is not None:
            if row["status"] == DOUBLE_FORFEIT:
                self._refuse_double_forfeit(row)
            elif scored:
                self.facts.group_results[position] = row
        elif twin := self._twin(row):
            self._reject(row, f"that match is already at {place(twin)}.", repeat=True)
        elif not self.groups_finished:
            waiting = [m for k, m in enumerate(cup.matches) if k not in self.facts.group_results]
            more = f" and {len(waiting) - 1} more" if len(waiting) > 1 else ""
            self._reject(
                row,
                "they have no group match to play then, and the knockouts wait for the result of "
                f"{waiting[0].home} v {waiting[0].away}{more}.",
                premature=row["date"] > max(m.setting.date or date.min for m in waiting),
            )
        elif tie := self._open_tie(row):
            if row["status"] == DOUBLE_FORFEIT:
                self._refuse_double_forfeit(row)
            else:
                self._play(*tie, row)
        else:
            due = [f"{m.home} v {m.away}" for m in self.meetings() if not m.result]
            due = [text for text in due if any(team in text.split(" v ") for team in teams)]
            expected = f" Next for them: {', '.join(due)}." if due else ""
            reason = f"the results before it do not pair them.{expected}"
            overdue = (
                (tie.legs[0].date or date.min) < row["date"]
                for _, tie in cup.bracket.pairings
                if tie.number not in self.facts.winners
            )
            self._reject(row, reason, premature=any(overdue))

    def _group_fixture(self, row: Row) -> int | None:
        def distance(position: int) -> tuple[bool, timedelta]:
            match = self.tournament.matches[position]
            reversed_ = match.setting.first_at_home and match.home != row["home_team"]
            return reversed_, abs(row["date"] - (match.setting.date or row["date"]))

        fixtures = self._fixtures.get(frozenset((row["home_team"], row["away_team"])), [])
        fitting = [
            position
            for position in fixtures
            if position not in self.facts.group_results
            and self._fits(row, self.tournament.matches[position].setting, self._knockouts_begin)
        ]
        return min(fitting, key=distance, default=None)

    def _open_tie(self, row: Row) -> tuple[Stage, Pairing] | None:
        fitting = []
        for stage, pairing in self.tournament.bracket.pairings:
            if pairing.number not in self.facts.winners:
                setting = pairing.legs[len(self.facts.legs.get(pairing.number, []))]
                teams = row["home_team"], row["away_team"]
                if self._fits(row, setting, date.max) and self.draw.allows(stage, pairing, teams):
                    fitting.append(
                        (abs(row["date"] - (setting.date or row["date"])), stage, pairing)
                    )
        return min(fitting, key=lambda tie: tie[0])[1:] if fitting else None

    def _fits(self, row: Row, setting: Setting, deadline: date) -> bool:
        """A match may have been moved, but one under another name fits only on its own day."""
        on_the_day = setting.date is not None and abs(row["date"] - setting.date) <= _TIME_ZONES
        return on_the_day or ((row["claimed"] or not row["tournament"]) and row["date"] < deadline)

    def _twin(self, row: Row) -> Row | None:
        rows = [*self.facts.group_results.values(), *chain(*self.facts.legs.values())]
        teams = {row["home_team"], row["away_team"]}
        same = (other for other in rows if {other["home_team"], other["away_team"]} == teams)
        return next((other for other in same if other["date"] == row["date"]), None)

    def _play(self, stage: Stage, pairing: Pairing, row: Row) -> None:
        facts, number = self.facts, pairing.number
        teams = row["home_team"], row["away_team"]
        if number not in facts.pairings:
            wired = self.draw.certain(pairing) if not pairing.legs[0].first_at_home else None
            facts.pairings[number] = wired or teams
        first, second = facts.pairings[number]
        legs = [*facts.legs.get(number, []), *([row] if row["home_score"] is not None else [])]
        if len(legs) == len(pairing.legs):
            margin = lead(
                [(of(leg, first), of(leg, second)) for leg in legs], stage.rules.away_goals
            )
            winner = (first if margin > 0 else second) if margin else row["shootout_winner"]
            if (winner := winner or self._played_on(row)) is None:
                mend = (
                    'Add a shootout_winner column, or write the score as "1-1 (4-3 pens)".'
                    if row["typed"]
                    else "Give shootouts.csv with it, or a row that has the shootout_winner."
                )
                self._complain(
                    row, f"leaves match {number} ({stage.title}) level, with no winner. {mend}"
                )
                return
            if row["shootout_winner"] and margin:
                self._complain(row, "has a shoot-out winner, but the tie was not level. Mend one.")
                return
            facts.winners[number] = winner
        elif row["shootout_winner"]:
            text = (
                f"has a shoot-out winner, but is the first leg of match {number} ({stage.title}). "
                "Add the first leg if this was the second, or else remove the shoot-out."
            )
            self._complain(row, text, premature=True)
            return
        if legs:
            facts.legs[number] = legs
        self.draw.update()

    def _played_on(self, row: Row) -> str | None:
        """Where a provider names no shoot-out winner, it is the only side that appears again."""
        later = (other for other in self._rows if other["date"] > row["date"])
        again = {other[side] for other in later for side in ("home_team", "away_team")}
        sides = again & {row["home_team"], row["away_team"]}
        return sides.pop() if len(sides) == 1 and not row["typed"] else None

    def _reject(self, row: Row, reason: str, premature: bool = False, repeat: bool = False) -> None:
        other_matter = row["tournament"] and not row["claimed"]
        if row["home_score"] is None or other_matter or (self.finished and not row["typed"]):
            return
        claimed = row["claimed"] or repeat
        mend = (
            "Delete one of them."
            if repeat
            else "Mend the row, add what is missing, or give it another tournament."
            if claimed
            else "It counts for the ratings only."
        )
        text = f"fits no fixture of {self.tournament.name}: {reason} {mend}"
        self._complain(row, text, claimed, premature)

    def _refuse_double_forfeit(self, row: Row) -> None:
        message = (
            f"{place(row)}: {row['home_team']} v {row['away_team']} is a double forfeit, which a "
            "tournament cannot count. Give the score that was awarded, if there was one."
        )
        self.misfits.append(Misfit(place(row), message, claimed=True))

    def _complain(self, row: Row, text: str, claimed: bool = True, premature: bool = False) -> None:
        score = f"{row['home_team']} {row['home_score']}-{row['away_score']} {row['away_team']}"
        self.misfits.append(Misfit(place(row), f"{place(row)}: {score} {text}", claimed, premature))


def _candidates(cup: Tournament, matches: pl.DataFrame) -> pl.DataFrame:
    """Rows of the tournament's dates that carry its name or are between two of its teams."""
    day = pl.col("date")
    labels = matches["tournament"].drop_nulls().unique()
    ours = [label for label in labels if cup.answers_to(label)]
    edition = [label for label in ours if label != cup.label and any(map(str.isdigit, label))]
    during = day.is_between(cup.start - _TIME_ZONES, cup.end + _TIME_ZONES)
    near = day.is_between(cup.start - _SAME_EDITION, cup.end + _SAME_EDITION)
    entrants = pl.all_horizontal(pl.col("home_team", "away_team").is_in(cup.teams))
    claimed = pl.col("tournament").is_in(ours).fill_null(False)
    misdated = claimed & pl.col("typed") & (near | pl.col("tournament").is_in(edition))
    return (
        matches.with_row_index("row")
        .with_columns(claimed=claimed, during=during)
        .filter(~pl.col("status").is_in(["postponed", "void"]))
        .filter(during & (entrants | claimed) | misdated)
    )
