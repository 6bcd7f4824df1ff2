"""A tournament under some conditions: the matches that they settle, and what those would teach."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from formbook.arrays import Floats, Indices
from formbook.competitions.conditions import Condition, unplaced
from formbook.competitions.posterior import Posterior
from formbook.competitions.progress import Meeting, Progress
from formbook.competitions.strengths import Strengths
from formbook.data.matches import SCHEMA
from formbook.goals.markets import through_chances
from formbook.goals.scores import ScoreDistribution

_HINT = " A knockout tie counts once results, or other conditions, have made its teams certain."


class Scenario:
    """`progress` takes the supposed scores and winners for facts, so conditions can chain.

    `meetings` have real results only. `outcomes` are left to the simulation, by group match.
    """

    def __init__(self, real: Progress, conditions: Sequence[Condition] = ()) -> None:
        self.progress = real.fork() if conditions else real
        self.meetings = real.meetings()
        self.given: list[tuple[Meeting, Condition]] = []
        self.outcomes: dict[int, Condition] = {}
        waiting = list(conditions)
        while waiting:
            coming = dict(sorted(self.coming().items(), key=lambda item: item[1].day or date.max))
            found = ((c, position) for c in waiting if (position := c.among(coming)) is not None)
            if (first := next(found, None)) is None:
                raise unplaced(waiting[0], (condition for _, condition in self.given), _HINT)
            waiting.remove(first[0])
            self._suppose(first[1], first[0].facing(coming[first[1]]))

    @property
    def unlocked(self) -> list[int]:
        """The positions of the group matches whose scores the simulation draws."""
        scored = self.progress.facts.group_results
        return [k for k in range(len(self.progress.tournament.matches)) if k not in scored]

    def coming(self) -> dict[int, Meeting]:
        """The meetings that neither a result nor a condition has settled, by position."""
        return {k: m for k, m in enumerate(self.meetings) if not (m.result or self.on(m))}

    def on(self, meeting: Meeting) -> Condition | None:
        return next((condition for given, condition in self.given if given == meeting), None)

    def sides(self, meetings: Sequence[Meeting]) -> Indices:
        index = self.progress.tournament.index
        return np.array([(index[m.home], index[m.away]) for m in meetings], np.intp).reshape(-1, 2)

    def learn(
        self, strengths: Strengths, group_rates: Floats, shifts: Floats | None = None
    ) -> Posterior:
        """`shifts` adjust each of the `meetings`. The `group_rates` have theirs already."""
        posterior, cup = Posterior(strengths.errors), self.progress.tournament
        for meeting, condition in self.given:
            (sides,), scores = self.sides([meeting]), strengths.scores
            chance = partial(condition.chance, scores)
            if meeting.stage is None:
                mean = group_rates[self.meetings.index(meeting)]
            else:
                mean = strengths.between(sides, cup.index.get(meeting.host or ""))
                mean = mean if shifts is None else mean + shifts[self.meetings.index(meeting)]
                if not condition.score:
                    share = cup.spec.extra_time_share * meeting.stage.rules.extra_time
                    chance = partial(_wins_tie, condition.lead, scores, share)
            posterior.observe(condition, sides, mean, chance)
        return posterior

    def revised(
        self, strengths: Strengths, group_rates: Floats, posterior: Posterior
    ) -> tuple[Strengths, Floats]:
        attack, defence = np.split(posterior.bias, 2)
        log_rates = strengths.log_rates + (attack[:, None] - defence)
        shifts = posterior.shift(self.sides(self.meetings[: len(group_rates)]))
        revised = replace(strengths, log_rates=log_rates, errors=posterior.errors)
        return revised, group_rates + shifts

    def _suppose(self, position: int, condition: Condition) -> None:
        meeting, facts = self.meetings[position], self.progress.facts
        teams = meeting.home, meeting.away
        if meeting.stage:
            if meeting.stage.rules.legs > 1:
                raise condition.refusal("a two-legged tie cannot be supposed.")
            if not condition.lead:
                raise condition.refusal('a knockout tie needs a winner. Write "A beat B".')
            facts.pairings[meeting.number] = teams
            facts.winners[meeting.number] = teams[condition.lead < 0]
            self.progress.draw.update()
        elif condition.score:
            names = ("home_team", "away_team", "home_score", "away_score")
            row = dict(zip(names, (*teams, *condition.score), strict=True))
            facts.group_results[position] = dict.fromkeys(SCHEMA) | row
        else:
            self.outcomes[position] = condition
        self.given.append((meeting, condition))
        groups = len(self.progress.tournament.matches)
        self.meetings[groups:] = self.progress.meetings()[groups:]


def _wins_tie(lead: int, scores: ScoreDistribution, share: float, log_rates: Floats) -> Floats:
    return through_chances(scores, log_rates[:, ::lead], share)
