"""Playing a tournament many times, in batches of paths shared among threads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np

from formbook.competitions.facts import Facts
from formbook.competitions.groups import GroupStage
from formbook.competitions.knockout import KnockoutRound
from formbook.competitions.seating import PATHS, opening_seats, real_seats
from formbook.competitions.strengths import AWAY, HOME, NEUTRAL, Form, Strengths
from formbook.competitions.tally import SEEDS, Scorer, Tally
from formbook.competitions.tournament import Tournament
from formbook.goals.sampler import Shorts, draw_scores
from formbook.streams import Stream


class Simulation:
    def __init__(self, tournament: Tournament, facts: Facts, strengths: Strengths) -> None:
        self.tournament, self.facts, self.strengths = tournament, facts, strengths
        self.scorer = Scorer(tournament)
        self._table = np.exp(strengths.log_rates).astype(np.float32, order="C")
        self._rounds = [KnockoutRound(tournament, s, facts) for s in tournament.bracket.stages]
        self._groups = GroupStage(tournament, facts) if tournament.groups else None
        self._grounds = np.array(
            [
                {None: NEUTRAL, m.home: HOME, m.away: AWAY}[m.setting.host(m.home, m.away)]
                for m in tournament.matches
            ]
        )

    def run(self, sims: int, seed: int, threads: int) -> Tally:
        # Once it has freed a block this large, glibc keeps that much memory in hand, and batches
        # no longer pay for fresh pages from the system.
        np.empty(30 * 2**20, np.uint8)
        batches = _batches(sims, seed)
        total = self._tally(next(batches))
        with ThreadPoolExecutor(threads) as pool:
            # A few batches at a time keep memory flat and let an interrupt through.
            while work := list(islice(batches, 32 * threads)):
                for tally in pool.map(self._tally, work):
                    total += tally
        return total

    def play(self, stream: Stream) -> Shorts:
        """One batch: the team in every seat of the bracket, as (seat, path)."""
        form = self.strengths.draw_form(stream / "form")
        draw = partial(self._play_groups, form)
        seats = real_seats(self.tournament, self.facts, draw, stream / "groups")
        for number, knockout in enumerate(self._rounds):
            knockout.play(seats, self._table, form, self.strengths.scores, stream / number)
        return seats

    def _tally(self, batch: tuple[Stream, int, int]) -> Tally:
        stream, paths, run = batch
        return self.scorer.tally(self.play(stream), paths, run)

    def _play_groups(self, form: Form, stream: Stream) -> Shorts:
        if self._groups is None:
            return opening_seats(self.tournament, None)
        teams, scores = self._groups.sides, self.strengths.scores
        opponents = teams[:, ::-1]
        means = self._table[np.outer(self._grounds, [1, -1]), teams, opponents]
        rates = np.ascontiguousarray(means[..., None] * form.attack[teams] * form.leak[opponents])
        goals = draw_scores(scores, rates, PATHS, stream)
        shootouts = scores.shootout(np.log(rates[:, 0] / rates[:, 1], dtype=np.float64))
        return opening_seats(self.tournament, self._groups.standings(goals, stream, shootouts))


def _batches(sims: int, seed: int) -> Iterator[tuple[Stream, int, int]]:
    """Each batch's random stream, the number of its paths that count, and its run."""
    for run in range(SEEDS):
        share = (sims + run) // SEEDS
        for done in range(0, share, PATHS):
            yield Stream(str(seed)) / run / done, min(PATHS, share - done), run
