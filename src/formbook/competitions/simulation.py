"""Playing a tournament many times."""

from collections.abc import Mapping

import numpy as np

from formbook.arrays import Floats, Shorts
from formbook.competitions.batches import PATHS, Batch, Sample, run_batches
from formbook.competitions.conditions import Condition, force
from formbook.competitions.facts import Facts
from formbook.competitions.groups import GroupStage, Standings
from formbook.competitions.knockout import KnockoutRound
from formbook.competitions.seating import hold_draw, opening_seats, real_seats
from formbook.competitions.stakes import Stakes
from formbook.competitions.strengths import WORLDS, Form, Strengths, draw_form
from formbook.competitions.tally import Scorer, Tally
from formbook.competitions.tournament import Tournament
from formbook.goals.sampler import draw_scores
from formbook.streams import Stream


class Simulation:
    """`group_rates` are the mean log rates of each group match; by default, the table's.

    `given` holds some of those matches, by position, to an outcome. `shifts` has those of a
    `KnockoutRound` for any stage, by its key.
    """

    def __init__(
        self,
        tournament: Tournament,
        facts: Facts,
        strengths: Strengths,
        group_rates: Floats | None = None,
        given: Mapping[int, Condition] | None = None,
        shifts: Mapping[str, Floats] | None = None,
    ) -> None:
        self._given = given or {}
        self.tournament, self.facts, self.strengths = tournament, facts, strengths
        self.scorer = Scorer(tournament)
        index, share = tournament.index, tournament.spec.extra_time_share
        self._tiers = np.zeros((len(index), PATHS), np.int16)
        for depth, tier in enumerate(tournament.spec.tiers):
            self._tiers[[index[team] for team in tier]] = depth
        self._rounds = [
            KnockoutRound(stage, facts, index, share, (shifts or {}).get(stage.key))
            for stage in tournament.bracket.stages
        ]
        self._groups = GroupStage(tournament, facts) if tournament.groups else None
        sides = self._groups.sides if self._groups else np.empty((0, 2), np.intp)
        coming = [k for k in range(len(sides)) if k not in facts.group_results]
        self._stakes = Stakes(tournament, self.scorer.seats, sides, coming)
        if group_rates is None:
            group_rates = _from_table(tournament, strengths)
        self._means = np.exp(group_rates).astype(np.float32)[..., None]

    def run(self, sims: int, seed: int, threads: int) -> Tally:
        return run_batches(self._tally, sims, seed, threads)

    def sample(self, sims: int, seed: int, threads: int) -> Sample:
        """Each path's seats, and then the home side's margin in each group match."""

        def keep(batch: Batch) -> Sample:
            seats, goals = self.play(batch.stream)
            return Sample([np.vstack([seats, goals[:, 0] - goals[:, 1]])[:, : batch.paths]])

        return run_batches(keep, sims, seed, threads)

    def play(self, stream: Stream) -> tuple[Shorts, Shorts]:
        """One batch: the team in every seat of the bracket, as (seat, path), and the group goals.

        Paths are replaced only once the groups are over, so until then the two belong together.
        """
        return self._play(self._form(stream), stream)

    def _form(self, stream: Stream) -> Form:
        return draw_form(self.strengths.errors, WORLDS, stream / "form")

    def _play(self, form: Form, stream: Stream) -> tuple[Shorts, Shorts]:
        goals = np.empty((0, 2, PATHS), np.int16)

        def draw(stream: Stream) -> Shorts:
            nonlocal goals
            if self._groups is None:
                return opening_seats(self.tournament, None)
            standings = self._play_groups(self._groups, form, stream)
            goals = standings.record.goals
            return opening_seats(self.tournament, standings)

        seats = real_seats(self.tournament, self.facts, draw, stream / "groups")
        for number, knockout in enumerate(self._rounds):
            if (stage := self.tournament.bracket.stages[number]).pot:
                hold_draw(seats, stage, self.facts, stream / "draw" / number)
            knockout.play(seats, self.strengths, form, self._tiers, stream / number)
        return seats, goals

    def _tally(self, batch: Batch) -> Tally:
        stream, paths, run = batch
        form = self._form(stream)
        seats, goals = self._play(form, stream)
        return self.scorer.tally(seats, form, paths, run, self._stakes.count(seats, goals, paths))

    def _play_groups(self, groups: GroupStage, form: Form, stream: Stream) -> Standings:
        teams, scores = groups.sides, self.strengths.scores
        opponents = teams[:, ::-1]
        rates = np.ascontiguousarray(self._means * form.attack[teams] * form.leak[opponents])
        goals = draw_scores(scores, rates, PATHS, stream)
        force(self._given, scores, rates, goals, stream)
        shootouts = scores.shootout(np.log(rates[:, 0] / rates[:, 1], dtype=np.float64))
        return groups.standings(goals, stream, shootouts)


def _from_table(tournament: Tournament, strengths: Strengths) -> Floats:
    rates = np.empty((len(tournament.matches), 2))
    for k, m in enumerate(tournament.matches):
        sides = np.array([tournament.index[m.home], tournament.index[m.away]])
        host = tournament.index.get(m.setting.host(m.home, m.away) or "")
        rates[k] = strengths.between(sides, host)
    return rates
