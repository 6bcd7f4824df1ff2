"""A season played day by day, each path taking motivation from its own table and beliefs."""

import numpy as np

from formbook.arrays import Floats, Shorts, Singles
from formbook.competitions.batches import PATHS, Batch
from formbook.competitions.conditions import force
from formbook.competitions.progress import Progress
from formbook.competitions.scoring import Errors, Play, outcomes_given
from formbook.competitions.strengths import Form, draw_form
from formbook.goals.sampler import draw_scores
from formbook.goals.scores import Rates, ScoreDistribution
from formbook.methods.leagues.motivation import Policy
from formbook.methods.leagues.path_filter import PathFilter
from formbook.methods.leagues.playouts import weigh
from formbook.methods.leagues.timetable import PlayingOrder, Timetable, run_in
from formbook.streams import Stream

PLAY_OUTS = 512
"""500, rounded up to fill the processor's vectors: the last few would cost as much as the rest."""


class Chronological:
    """A path draws its true ratings once, drift included, and its goals come from those.

    Its play-outs never see them: they use what the path has learned from its scores.
    """

    widest = PATHS

    def __init__(
        self,
        progress: Progress,
        rates: Rates,
        errors: Errors,
        scores: ScoreDistribution,
        policy: Policy | None,
    ) -> None:
        """`rates` are those of all the matches, with every adjustment but motivation."""
        self._progress, self._scores, self._policy = progress, scores, policy
        self._timetable = timetable = Timetable(progress)
        self._rates, self._given = rates.take(timetable.positions), outcomes_given(progress)
        self._errors, self._periods = errors.factor, errors.periods[timetable.positions]
        self._sides = progress.sides[timetable.positions]
        self._learner = None
        if policy and len(self._sides):
            learner = PathFilter(self._errors, self._periods, self._sides, self._rates, scores)
            self._learner = learner.plan(timetable.turns.argsort(kind="stable"), timetable.shares)

    @property
    def inputs(self) -> tuple[object, ...]:
        calendar = self._timetable.turns, self._timetable.days, self._timetable.shares
        beliefs = self._rates.flat(), self._periods, self._errors, self._scores
        return *calendar, *beliefs, self._policy, self._given, PLAY_OUTS

    def play(self, batch: Batch) -> Play:
        timetable, learner = self._timetable, self._learner
        stream, paths = batch.stream, batch.paths
        form = draw_form(self._errors, PATHS, stream / "form")
        attack, leak = (part[..., :paths] for part in form)
        means = np.exp(self._rates.mean).astype(np.float32)[..., None]
        goals = np.repeat(self._progress.scores, paths, axis=2)
        plan = timetable.opening(paths)
        beliefs = learner.start(paths) if learner else np.zeros((0, paths), np.float32)
        terms = enumerate(self._policy or ())
        coefficients = np.array([term.draw(paths, stream / "motivation" / k) for k, term in terms])
        for turn in range(len(timetable.days)):
            if turn == timetable.stakes_from:
                # The final table's own stream, so that lots drawn at the split fall the same way.
                whole = timetable.closing(_widened(goals), stream)
                plan = PlayingOrder(*(np.ascontiguousarray(part[:, :paths]) for part in whole))
            rows = np.flatnonzero((plan.turns == turn).any(axis=1))
            shift = self._motivation(plan, turn, goals, beliefs, coefficients, stream / turn)
            push = np.exp(np.stack([shift, -shift], axis=1)).astype(np.float32)
            periods, sides = self._periods[rows, None], self._sides[rows]
            rates = means[rows] * attack[periods, sides] * leak[periods, sides[:, ::-1]] * push
            drawn = draw_scores(self._scores, np.ascontiguousarray(rates), paths, stream / turn)
            given = {
                k: self._given[row] for k, row in enumerate(rows.tolist()) if row in self._given
            }
            force(given, self._scores, rates, drawn, stream / turn)
            for row, score, exposure in zip(rows.tolist(), drawn, push, strict=True):
                playing = plan.turns[row] == turn
                np.copyto(goals[timetable.positions[row]], score, where=playing)
                if learner:
                    learner.learn(beliefs, row, np.float32(1) * score * playing, exposure * playing)
        last = Form(form.attack[-1], form.leak[-1])
        return Play(_widened(goals[timetable.positions]), last)

    def _motivation(
        self,
        plan: PlayingOrder,
        turn: int,
        goals: Shorts,
        beliefs: Singles,
        coefficients: Floats,
        stream: Stream,
    ) -> Floats:
        """The shift of the home log rate, as (matches in hand, paths)."""
        timetable, policy = self._timetable, self._policy
        rows = np.flatnonzero((plan.turns >= turn).any(axis=1))
        waits = plan.turns[rows] - np.int16(turn)
        left = run_in(self._progress, timetable.positions[rows], waits, goals, timetable.days[turn])
        left = left._replace(points=left.points + plan.carried)
        if not (policy and self._learner and turn >= timetable.stakes_from and policy.is_due(left)):
            return np.zeros((len(left.in_hand), goals.shape[2]))
        chances = self._learner.chances(beliefs, rows)
        stakes = weigh(left, chances, policy.gate, PLAY_OUTS, stream / "play-outs")
        return (coefficients[:, None] * policy.contrasts(stakes)).sum(axis=0)


def _widened(goals: Shorts) -> Shorts:
    """Only the paths that count are played. Copies of them fill the rest of the batch."""
    return np.take(goals, np.arange(PATHS), axis=2, mode="wrap")
