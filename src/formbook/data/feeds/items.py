"""The types of a stored feed and of one item of matchday news."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from formbook.errors import FormbookError

LAYERS = INJURIES, WEATHER, LINE_UPS, STATISTICS, FORM = (
    "injuries",
    "weather",
    "line-ups",
    "statistics",
    "live-form",
)

STARTERS = 11

# How long after its day an item holds, unless it says otherwise.
LIFE = dict(zip(LAYERS, map(timedelta, (7, 0, 0, 30, 30)), strict=True))


class Feed(NamedTuple):
    name: str  # a provider's, or a typed table's file name less its ending
    subject: str | None  # what a provider was asked; None for a typed table
    reply: Any
    source: str


class Item(NamedTuple):
    layer: str
    team: str
    day: date  # of the match that it describes, or on which an absence began
    first: date  # it bears on the team's matches from this day
    last: date  # to this one
    points: float  # Elo points; below zero weakens the team
    feed: str
    line: int | None = None
    player: str | None = None
    extreme: bool = False
    known: datetime | None = None  # the earliest that it can have been known
    fitted: bool = False  # from a whole eleven, and so in place of other news of who plays

    @property
    def source(self) -> str:
        return f"{self.feed}, row {self.line}" if self.line else self.feed


class StartingPlayer(NamedTuple):
    name: str
    id: str | None = None
    value: float | None = None  # in any unit


class Eleven(NamedTuple):
    news: Item  # whose it is, when, and from where
    starters: Sequence[StartingPlayer]


class BadReply(FormbookError):
    """A provider's fault, not the user's: it is reported, and the other feeds are used."""


@contextmanager
def expecting(layout: str, source: str) -> Iterator[None]:
    """Whatever a look-up in a reply trips over means one thing: it is laid out otherwise."""
    try:
        yield
    except FormbookError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise BadReply(f"{source}: not laid out as {layout}. Fetch it again.") from None
