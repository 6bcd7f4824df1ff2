"""What is known to have happened in a tournament."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from formbook.data.matches import Row

Goals = TypeVar("Goals", bound=Any)

DOUBLE_FORFEIT = "double-forfeit"
"""The status of a match that both sides lose, without a score."""


@dataclass
class Facts:
    """Results are rows of the canonical table, whichever way round they list the sides."""

    group_results: dict[int, Row] = field(default_factory=dict)  # by position in the fixtures
    pairings: dict[int, tuple[str, str]] = field(default_factory=dict)  # by tie number
    legs: dict[int, list[Row]] = field(default_factory=dict)
    winners: dict[int, str] = field(default_factory=dict)
    orders: list[tuple[str, ...]] = field(default_factory=list)

    @property
    def completed(self) -> int:
        return len(self.group_results) + sum(map(len, self.legs.values()))


def of(row: Row, team: str, figure: str = "score") -> Any:
    """One side's figure in a row."""
    return row[f"home_{figure}" if row["home_team"] == team else f"away_{figure}"]


def lead(legs: list[tuple[Goals, Goals]], away_goals: bool) -> Goals:
    """Positive where the first side wins a tie, zero where it is level.

    Each leg lists the goals of the first side, which is away in the second leg, and the other's.
    """
    margin: Goals = sum(ours - theirs for ours, theirs in legs)  # type: ignore[assignment]
    if away_goals and len(legs) == 2:
        margin = margin + (margin == 0) * (legs[1][0] - legs[0][1])
    return margin
