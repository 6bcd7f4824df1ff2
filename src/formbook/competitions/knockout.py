"""One knockout round, played on a batch of paths."""

import numpy as np
from numpy.typing import NDArray

from formbook.competitions.bracket import Stage
from formbook.competitions.facts import Facts, lead, of
from formbook.competitions.strengths import WORLDS, Form
from formbook.competitions.tournament import Tournament
from formbook.compiled import kernel
from formbook.goals.sampler import Shorts, draw_scores
from formbook.goals.scores import ScoreDistribution
from formbook.streams import Singles, Stream


class KnockoutRound:
    def __init__(self, tournament: Tournament, stage: Stage, facts: Facts) -> None:
        self.rules, self.share = stage.rules, np.float32(tournament.spec.extra_time_share)
        pairings, index = stage.pairings, tournament.index
        self.seats = np.array([pairing.seats for pairing in pairings])
        self.open = np.array([pairing.number not in facts.winners for pairing in pairings])
        self.winners = np.array([pairing.winner for pairing in pairings])

        # [leg, tie, side, team] is 1 where that team, on that side, would be at home.
        self.at_home = np.zeros((self.rules.legs, len(pairings), 2, len(index)), np.int8)
        for tie, pairing in enumerate(pairings):
            for leg, setting in enumerate(pairing.legs):
                if setting.first_at_home:
                    self.at_home[leg, tie, leg] = 1
                else:
                    self.at_home[leg, tie][:, [index[t] for t in setting.hosts if t in index]] = 1

        # A first leg fixes its score, and which side hosts the second.
        self.first_legs = {}
        for tie, pairing in enumerate(pairings):
            if self.open[tie] and (legs := facts.legs.get(pairing.number)):
                teams = facts.pairings[pairing.number]
                self.first_legs[tie] = np.array([[[index[t]], [of(legs[0], t)]] for t in teams])

    def play(
        self, seats: Shorts, table: Singles, form: Form, scores: ScoreDistribution, stream: Stream
    ) -> None:
        """Seat the winner and the loser of every tie that is still open."""
        if not self.open.any():
            return
        sides, paths = seats[self.seats], seats.shape[1]
        for tie, known in self.first_legs.items():
            sides[tie] = known[:, 0]
        rates = np.empty(sides.shape, np.float32)
        legs = []
        for leg, at_home in enumerate(self.at_home):
            _rates(table, form.attack, form.leak, at_home, sides, rates)
            legs.append(draw_scores(scores, rates, paths, stream / leg))
        for tie, known in self.first_legs.items():
            legs[0][tie] = known[:, 1]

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
    at_home: NDArray[np.int8],
    sides: Shorts,
    rates: Singles,
) -> None:
    for tie in range(len(sides)):
        for path in range(sides.shape[2]):
            a, b = np.uint16(sides[tie, 0, path]), np.uint16(sides[tie, 1, path])
            ground, world = at_home[tie, 0, a] - at_home[tie, 1, b], path & (WORLDS - 1)
            rates[tie, 0, path] = table[ground, a, b] * attack[a, world] * leak[b, world]
            rates[tie, 1, path] = table[-ground, b, a] * attack[b, world] * leak[a, world]
