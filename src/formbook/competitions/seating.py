"""Who sits where in the bracket, on paths that agree with every real pairing."""

from collections.abc import Callable, Mapping
from itertools import count

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions.batches import PATHS
from formbook.competitions.bracket import Pairing, Stage
from formbook.competitions.facts import Facts
from formbook.competitions.groups import GroupStage, Standings
from formbook.competitions.strengths import WORLDS
from formbook.competitions.tournament import Tournament
from formbook.streams import Stream

EMPTY = -1


def opening_seats(tournament: Tournament, standings: Standings | None) -> Shorts:
    """Seats as (seat, path), filled as far as the start of the knockouts."""
    bracket = tournament.bracket
    seats = np.full((bracket.size, PATHS), EMPTY, np.int16)
    entrants = np.arange(len(tournament.group_of), len(tournament.teams))
    seats[bracket.first_entrant : bracket.first_winner] = entrants[:, None]
    if standings:
        standings.fill(seats)
    return seats


def meet(tournament: Tournament, seats: Shorts, pairing: Pairing, teams: tuple[str, str]) -> Flags:
    """The paths on which a tie is between these two."""
    a, b = (tournament.index[team] for team in teams)
    first, second = seats[list(pairing.seats)]
    return np.asarray((first == a) & (second == b) | (first == b) & (second == a))


def in_pot(tournament: Tournament, seats: Shorts, stage: Stage, teams: tuple[str, str]) -> Flags:
    pot = seats[list(stage.pot)]
    return np.all([(pot == tournament.index[team]).any(axis=0) for team in teams], axis=0)


def hold_draw(seats: Shorts, stage: Stage, facts: Facts, stream: Stream) -> None:
    """Shuffle into the ties not yet drawn the teams of the pot that no real pairing has taken."""
    real = [s for tie in stage.pairings if tie.number in facts.pairings for s in tie.seats]
    free = [s for tie in stage.pairings if tie.number not in facts.pairings for s in tie.seats]
    pot = seats[list(stage.pot)].T
    balls = stream.uniform(*pot.shape) + np.isin(pot, seats[real, 0])
    seats[free] = np.take_along_axis(pot, np.argsort(balls, kind="stable")[:, : len(free)], 1).T


def seat_winner(index: Mapping[str, int], facts: Facts, seats: Shorts, pairing: Pairing) -> None:
    if winner := facts.winners.get(pairing.number):
        (loser,) = set(facts.pairings[pairing.number]) - {winner}
        seats[pairing.winner], seats[pairing.loser] = index[winner], index[loser]


def agreeing(tournament: Tournament, facts: Facts, seats: Shorts) -> Flags:
    """Seat the known winners, and find the paths that give every real pairing."""
    fits = np.ones(seats.shape[1], np.bool_)
    for stage, pairing in tournament.bracket.pairings:
        if teams := facts.pairings.get(pairing.number):
            if stage.pot:
                fits &= in_pot(tournament, seats, stage, teams)
                seats[list(pairing.seats)] = [[tournament.index[team]] for team in teams]
            fits &= meet(tournament, seats, pairing, teams)
            seat_winner(tournament.index, facts, seats, pairing)
    return fits


def real_seats(
    tournament: Tournament, facts: Facts, draw: Callable[[Stream], Shorts], stream: Stream
) -> Shorts:
    """Draw opening seats, and replace the paths that a real pairing rules out by the others."""
    for attempt in count():
        seats = draw(stream / attempt)
        fits = agreeing(tournament, facts, seats)
        if fits.any():
            break
    return seats if fits.all() else seats.take(np.resize(np.flatnonzero(fits), PATHS), axis=1)


class Draw:
    """The brackets that a finished group stage allows. Its paths differ only in the stand-ins."""

    def __init__(self, tournament: Tournament, facts: Facts) -> None:
        self._tournament, self._facts = tournament, facts
        self.standings = None
        if tournament.groups:
            goals = np.empty((len(tournament.matches), 2, PATHS), np.int16)
            even = np.full((len(goals), WORLDS), 0.5)
            self.standings = GroupStage(tournament, facts).standings(goals, Stream("draw"), even)
        self.seats = opening_seats(tournament, self.standings)
        self.update()

    def update(self) -> None:
        """Take account of the facts' latest pairings and winners."""
        self.possible = agreeing(self._tournament, self._facts, self.seats)

    def allows(self, stage: Stage, pairing: Pairing, teams: tuple[str, str]) -> bool:
        real = self._facts.pairings
        if stage.pot and pairing.number not in real:
            taken = {team for tie in stage.pairings for team in real.get(tie.number, ())}
            drawn = in_pot(self._tournament, self.seats, stage, teams) & self.possible
            return taken.isdisjoint(teams) and bool(drawn.any())
        return bool((meet(self._tournament, self.seats, pairing, teams) & self.possible).any())

    def occupants(self, seats: list[int]) -> set[int]:
        return set(np.unique(self.seats[seats][:, self.possible]).tolist())

    def certain(self, pairing: Pairing) -> tuple[str, str] | None:
        sides = self.seats[list(pairing.seats)][:, self.possible]
        if (sides == EMPTY).any() or (sides != sides[:, :1]).any():
            return None
        return self._tournament.teams[sides[0, 0]], self._tournament.teams[sides[1, 0]]
