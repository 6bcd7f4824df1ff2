"""What a model makes of the athletes who might race each leg of a team event."""

from abc import ABC, abstractmethod
from typing import Protocol, runtime_checkable

import numpy as np
import polars as pl

from formbook.arrays import Floats, Integers
from formbook.races.model import Outlook
from formbook.races.simulation import simulate
from formbook.streams import Stream

Picks = Integers
"""Line-ups as (team, leg): each entry is a row of that leg's start list."""


class Scoring(ABC):
    """A goal is a place to reach: 1 for the win and 3 for the podium."""

    def __init__(self, legs: list[pl.DataFrame]) -> None:
        self.legs = legs

    @abstractmethod
    def merit(self, leg: int, goal: int, available: Floats) -> Floats:
        """What each athlete adds to a line-up, marked down for the chance of not being there."""

    def worth(self, picks: Picks, rivals: Picks, goal: int) -> Floats:
        """What selection maximises."""
        return summed(self.merits(goal), picks)

    def merits(self, goal: int) -> list[Floats]:
        return [self.merit(i, goal, leg["available"].to_numpy()) for i, leg in enumerate(self.legs)]

    def outlook(self, picks: Picks) -> Outlook | None:
        """None from a model that does not simulate."""
        return None

    def chances(self, stream: Stream, sims: int) -> Floats:
        """As (team, threshold), where each leg's list has one row a team."""
        outlook = self.outlook(self.as_listed)
        assert outlook is not None
        return simulate(outlook, np.ones(len(outlook.mean)), stream, sims)

    def leg_chances(self, chances: Floats) -> Floats | None:
        """The team's chances knowing only who races one leg, as (leg, team, threshold)."""
        return None

    @property
    def as_listed(self) -> Picks:
        return np.tile(np.arange(self.legs[0].height)[:, None], len(self.legs))


@runtime_checkable
class Relaying(Protocol):
    """A model with its own account of teams. Any other that simulates averages the members."""

    def scoring(self, legs: list[pl.DataFrame]) -> Scoring: ...


def summed(values: list[Floats], picks: Picks) -> Floats:
    """Each line-up's total, of a value for each athlete on each leg."""
    return np.sum([leg[rows] for leg, rows in zip(values, picks.T, strict=True)], axis=0)
