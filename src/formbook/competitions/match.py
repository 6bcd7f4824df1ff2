"""One match of a competition, played or to come."""

from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from formbook.competitions.schedule import Setting
from formbook.competitions.stages.knockout import Knockout
from formbook.competitions.stages.table import Table
from formbook.data.match_state import MatchState
from formbook.data.matches import Row

if TYPE_CHECKING:
    from formbook.competitions.conditions import Condition

DOUBLE_FORFEIT = "double-forfeit"
"""The status of a match that both sides lose, without a score."""

DOUBTS = {
    "date_estimated": "estimated date",
    "date_provisional": "provisional date",
    "fixture_inferred": "inferred fixture",
}


class Match(NamedTuple):
    home: str
    away: str
    setting: Setting
    stage: Table | Knockout | None = None  # None outside any competition
    number: int = 0
    leg: int = 0
    group: str | None = None
    result: Row | None = None  # a canonical row, whichever way round it lists the sides
    given: "Condition | None" = None  # what a what-if supposes of it
    round: str | None = None  # as its fixture list names it
    label: str | None = None  # its competition, as a model reads it
    estimated: bool = False  # of its date
    inferred: bool = False  # from the format of a long competition, as no source lists it
    certain: bool = True  # else it is played only on the paths whose tables call for it

    @property
    def knockout(self) -> Knockout | None:
        return self.stage if isinstance(self.stage, Knockout) else None

    @property
    def may_go_to_extra_time(self) -> bool:
        """Each game of a series may, and otherwise the last leg of a tie."""
        rules = self.knockout.rules if self.knockout else None
        return bool(
            rules and rules.extra_time and (rules.best_of > 1 or self.leg + 1 == rules.legs)
        )

    @property
    def live(self) -> MatchState | None:
        """How it stands, if a what-if has it in progress."""
        return self.given.live if self.given else None

    @property
    def host(self) -> str | None:
        return self.setting.host(self.home, self.away)

    @property
    def day(self) -> date | None:
        return self.result["date"] if self.result else self.setting.date

    @property
    def provisional(self) -> bool:
        """Whether its date was announced, but may still move."""
        return self.setting.provisional and not self.result

    @property
    def doubts(self) -> dict[str, bool]:
        """What is not sure about it, as the columns that every list of matches has."""
        return dict(zip(DOUBTS, (self.estimated, self.provisional, self.inferred), strict=True))

    @property
    def goals(self) -> tuple[int, int] | None:
        """The real score, or the supposed one."""
        if self.result and self.result["home_score"] is not None:
            return of(self.result, self.home), of(self.result, self.away)
        return self.given.score if self.given else None

    @property
    def overtime(self) -> bool:
        """Whether those goals came after overtime."""
        if self.result:
            return bool(self.goals and self.result["extra_time"])
        return bool(self.given and self.given.overtime)

    @property
    def score(self) -> str | None:
        """The real score, as text."""
        return "{}-{}".format(*self.goals) if self.result and self.goals else None

    @property
    def outcome(self) -> int | None:
        """0 for a home win, 1 for a draw and 2 for an away win."""
        return self.goals and (self.goals[0] <= self.goals[1]) + (self.goals[0] < self.goals[1])

    @property
    def key(self) -> tuple[object, ...]:
        """What stays the same from one forecast of a competition to another."""
        number = None if self.knockout else self.number  # a draw may move a tie
        return self.stage and self.stage.key, frozenset((self.home, self.away)), self.leg, number

    @property
    def locked(self) -> bool:
        """Whether a simulation has nothing to draw for it."""
        return bool(self.result or self.goals)

    @property
    def open(self) -> bool:
        """Whether it is sure to be played, and nothing is known or supposed of it."""
        return self.certain and not (self.result or self.given)


def of(row: Row, team: str, figure: str = "score") -> Any:
    """One side's figure in a row."""
    return row[f"home_{figure}" if row["home_team"] == team else f"away_{figure}"]


def round_number(name: str | None) -> int:
    """The number in a name such as "Matchday 12", or 0."""
    return int("".join(filter(str.isdecimal, name or "")) or 0)


def is_over(row: Row) -> bool:
    return row["home_score"] is not None or row["status"] == DOUBLE_FORFEIT
