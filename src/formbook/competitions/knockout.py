"""One knockout round, played on a batch of paths."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from formbook.arrays import Floats, Shorts, Singles
from formbook.competitions.bracket import Stage, at_home
from formbook.competitions.facts import Facts, lead, of
from formbook.competitions.ranking import pick
from formbook.competitions.strengths import Form, Strengths
from formbook.compiled import kernel
from formbook.goals.sampler import draw_scores
from formbook.streams import Stream


class KnockoutRound:
    """`index` numbers the teams, and `share` is the scoring rate of extra time.

    `shifts` is [leg, tie, side, team, 2]: what that team, seated on that side, adds to its own
    log rate and to its opponent's.
    """

    def __init__(
        self,
        stage: Stage,
        facts: Facts,
        index: Mapping[str, int],
        share: float,
        shifts: Floats | None = None,
    ) -> None:
        self.factors = None if shifts is None else np.exp(shifts).astype(np.float32, order="C")
        self.rules, self.share, pairings = stage.rules, np.float32(share), stage.pairings
        self.seats = np.array([pairing.seats for pairing in pairings])
        self.open = np.array([pairing.number not in facts.winners for pairing in pairings])
        self.winners = np.array([pairing.winner for pairing in pairings])

        self.at_home = at_home(stage, index)

        # A real pairing fixes which side hosts first.
        self.paired, self.first_legs = {}, {}
        for tie, pairing in enumerate(pairings):
            if teams := facts.pairings.get(pairing.number):
                self.paired[tie] = [[index[team]] for team in teams]
                for row in facts.legs.get(pairing.number, [])[:1]:
                    self.first_legs[tie] = [[of(row, team)] for team in teams]

    def play(
        self, seats: Shorts, strengths: Strengths, form: Form, standing: Shorts, stream: Stream
    ) -> None:
        """Seat the winner and the loser of every tie that is still open.

        `standing`, as (teams, paths), is smaller for the higher side, where that picks the host.
        """
        if not self.open.any():
            return
        sides, paths = seats[self.seats], seats.shape[1]
        seated = sides
        if self.rules.grounds in ("higher", "lower"):
            lead_of_first = pick(standing, sides[:, 1].copy()) - pick(standing, sides[:, 0].copy())
            higher_opens = self.rules.grounds == "higher" and self.rules.legs == 1
            turn = lead_of_first < 0 if higher_opens else lead_of_first > 0
            sides = np.where(turn[:, None], sides[:, ::-1], sides)
        for tie, teams in self.paired.items():
            sides[tie] = teams
        scores, table = strengths.scores, strengths.table
        rates = np.empty(sides.shape, np.float32)
        legs = []
        for leg, hosts in enumerate(self.at_home):
            _rates(table, form.attack, form.leak, hosts, sides, rates)
            if self.factors is not None:
                _scale(self.factors[leg], seated, sides, rates)
            legs.append(draw_scores(scores, rates, paths, stream / leg))
        for tie, score in self.first_legs.items():
            legs[0][tie] = score

        margin = self._lead(legs)
        if self.rules.extra_time:
            extra = draw_scores(scores, rates * self.share, paths, stream / "extra time")
            legs[-1] += extra * (margin == 0).astype(np.int16)[:, None]
            margin = self._lead(legs)
        level = np.flatnonzero(margin == 0)
        first = level + level // paths * paths
        gap = np.log(rates.take(first) / rates.take(first + paths), dtype=np.float64)
        luck = (stream / "shoot-out").uniform(*margin.shape).ravel()[level]
        margin.ravel()[level] = luck < scores.shootout(gap)

        swap = (sides[:, 0] ^ sides[:, 1]) * (margin > 0)
        seats[self.winners[self.open]] = (sides[:, 1] ^ swap)[self.open]
        seats[self.winners[self.open] + 1] = (sides[:, 0] ^ swap)[self.open]

    def _lead(self, legs: list[Shorts]) -> Shorts:
        return lead([(goals[:, 0], goals[:, 1]) for goals in legs], self.rules.away_goals)


@kernel
def _rates(
    table: Singles,
    attack: Singles,
    leak: Singles,
    hosts: NDArray[np.int8],
    sides: Shorts,
    rates: Singles,
) -> None:
    for tie in range(len(sides)):
        for path in range(sides.shape[2]):
            a, b = np.uint16(sides[tie, 0, path]), np.uint16(sides[tie, 1, path])
            ground, world = hosts[tie, 0, a] - hosts[tie, 1, b], path & (attack.shape[1] - 1)
            rates[tie, 0, path] = table[ground, a, b] * attack[a, world] * leak[b, world]
            rates[tie, 1, path] = table[-ground, b, a] * attack[b, world] * leak[a, world]


@kernel
def _scale(factors: Singles, seated: Shorts, sides: Shorts, rates: Singles) -> None:
    """`sides` are those `seated`, but may have been turned to put the host first."""
    for tie in range(len(sides)):
        for path in range(sides.shape[2]):
            a, b = np.uint16(sides[tie, 0, path]), np.uint16(sides[tie, 1, path])
            turned = np.uint16(seated[tie, 0, path] != sides[tie, 0, path])
            other = np.uint16(seated[tie, 0, path] == sides[tie, 0, path])
            rates[tie, 0, path] *= factors[tie, turned, a, 0] * factors[tie, other, b, 1]
            rates[tie, 1, path] *= factors[tie, other, b, 0] * factors[tie, turned, a, 1]
