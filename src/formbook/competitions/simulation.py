"""Playing a tournament many times."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from formbook.competitions.batches import PATHS, Batch, run_batches
from formbook.competitions.conditions import Condition, force
from formbook.competitions.facts import Facts
from formbook.competitions.groups import GroupStage
from formbook.competitions.knockout import KnockoutRound
from formbook.competitions.seating import hold_draw, opening_seats, real_seats
from formbook.competitions.strengths import WORLDS, Form, Strengths, draw_form
from formbook.competitions.tally import Scorer, Tally
from formbook.competitions.tournament import Tournament
from formbook.goals.sampler import Shorts, draw_scores
from formbook.goals.scores import Floats
from formbook.streams import Stream


class Simulation:
    """`group_rates` are the mean log rates of each group match; by default, the table's.

    `given` holds some of those matches, by position, to an outcome.
    """

    def __init__(
        self,
        tournament: Tournament,
        facts: Facts,
        strengths: Strengths,
        group_rates: Floats | None = None,
        given: Mapping[int, Condition] | None = None,
    ) -> None:
        self._given = given or {}
        self.tournament, self.facts, self.strengths = tournament, facts, strengths
        self.scorer = Scorer(tournament)
        index, share = tournament.index, tournament.spec.extra_time_share
        self._tiers = np.zeros((len(index), PATHS), np.int16)
        for depth, tier in enumerate(tournament.spec.tiers):
            self._tiers[[index[team] for team in tier]] = depth
        self._rounds = [KnockoutRound(s, facts, index, share) for s in tournament.bracket.stages]
        self._groups = GroupStage(tournament, facts) if tournament.groups else None
        if group_rates is None:
            group_rates = _from_table(tournament, strengths)
        self._means = np.exp(group_rates).astype(np.float32)[..., None]

    def run(self, sims: int, seed: int, threads: int) -> Tally:
        return run_batches(self._tally, sims, seed, threads)

    def play(self, stream: Stream) -> Shorts:
        """One batch: the team in every seat of the bracket, as (seat, path)."""
        form = draw_form(self.strengths.errors, WORLDS, stream / "form")
        draw = partial(self._play_groups, form)
        seats = real_seats(self.tournament, self.facts, draw, stream / "groups")
        for number, knockout in enumerate(self._rounds):
            if (stage := self.tournament.bracket.stages[number]).pot:
                hold_draw(seats, stage, self.facts, stream / "draw" / number)
            knockout.play(seats, self.strengths, form, self._tiers, stream / number)
        return seats

    def _tally(self, batch: Batch) -> Tally:
        stream, paths, run = batch
        return self.scorer.tally(self.play(stream), paths, run)

    def _play_groups(self, form: Form, stream: Stream) -> Shorts:
        if self._groups is None:
            return opening_seats(self.tournament, None)
        teams, scores = self._groups.sides, self.strengths.scores
        opponents = teams[:, ::-1]
        rates = np.ascontiguousarray(self._means * form.attack[teams] * form.leak[opponents])
        goals = draw_scores(scores, rates, PATHS, stream)
        force(self._given, scores, rates, goals, stream)
        shootouts = scores.shootout(np.log(rates[:, 0] / rates[:, 1], dtype=np.float64))
        return opening_seats(self.tournament, self._groups.standings(goals, stream, shootouts))


def _from_table(tournament: Tournament, strengths: Strengths) -> Floats:
    rates = np.empty((len(tournament.matches), 2))
    for k, m in enumerate(tournament.matches):
        sides = np.array([tournament.index[m.home], tournament.index[m.away]])
        host = tournament.index.get(m.setting.host(m.home, m.away) or "")
        rates[k] = strengths.between(sides, host)
    return rates
