"""The last round of a group: the places that each pair of outcomes leaves open, with proof.

Once the outcomes are fixed, every figure that a tiebreak reads is linear in the goals. A score
with a given outcome is its least one (1-0, 0-0 or 0-1) plus any number of two steps: a goal for
each side, and a goal for the winner. So the least scores and one of each step speak for all scores.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product, takewhile
from typing import NamedTuple

import numpy as np

from formbook.arrays import Flags, Floats, Indices, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.groups import GroupStage
from formbook.competitions.ranking import Ranking, Record
from formbook.competitions.tournament import Tournament
from formbook.streams import Stream

OUTCOMES = list(product(range(3), range(3)))
"""Of a group's two matches, as home win, draw and away win."""

_LEAST = np.array([(1, 0), (0, 0), (0, 1)], np.int16)


Key = tuple[float, ...]  # figures in the order of their rules, so that more is better


class LastRound(NamedTuple):
    teams: list[int]
    matches: list[int]  # one or two, by position


class Places(NamedTuple):
    """By team. No place outside `best` to `worst` is possible, whatever the scores."""

    best: Indices
    worst: Indices
    on_goals: Flags  # otherwise only a rule off the pitch can choose between them
    least: Floats  # (teams, rules): bounds on the figures that rank the best of the rest
    most: Floats


def last_rounds(tournament: Tournament, unplayed: Sequence[int]) -> Iterator[LastRound]:
    """The groups that have one match left, or two with no team in both."""
    for name, teams in zip(tournament.spec.groups, tournament.groups, strict=True):
        left = [k for k in unplayed if tournament.matches[k].group == name]
        playing = {
            t for k in left for t in (tournament.matches[k].home, tournament.matches[k].away)
        }
        if len(left) in (1, 2) and len(playing) == 2 * len(left):
            yield LastRound(teams, left)


def places(stage: GroupStage, rounds: Sequence[LastRound], outcomes: tuple[int, int]) -> Places:
    """The proof for each of these groups, if its matches have these outcomes."""
    goals = np.repeat(stage.scores, 5, axis=2)
    for last in rounds:
        for k, (match, outcome) in enumerate(zip(last.matches, outcomes, strict=False)):
            goals[match] = _LEAST[outcome, :, None]
            goals[match, :, 1 + 2 * k] += 1
            goals[match, :, 2 + 2 * k] *= 2
    lead, on_goals = _proved(stage, goals)
    (first, second), teams = stage.rivals.T, len(stage.first_seats)

    def rivals(of_first: Flags, of_second: Flags) -> Indices:
        return np.bincount(np.concatenate([first[of_first], second[of_second]]), minlength=teams)

    best, worst = 1 + rivals(lead < 0, lead > 0), 1 + rivals(lead <= 0, lead >= 0)
    return Places(best, worst, on_goals, *_figures(stage, goals))


class Thirds:
    """Bounds on each group's entry in the table of the best of the rest, and what they prove."""

    def __init__(self, stage: GroupStage, proofs: Mapping[int, Sequence[Places]]) -> None:
        """`proofs` has, by group, one for each way that it can end. Other groups have far to go."""
        self._cup, best = stage.tournament, stage.tournament.spec.best
        assert best
        self._count, self._bounds = best.count, list[tuple[Key, Key]]()
        for group, teams in enumerate(self._cup.groups):
            entries = [
                (tuple(proof.least[team]), tuple(proof.most[team]))
                for proof in proofs.get(group, ())
                for team in teams
                if proof.best[team] <= best.place <= proof.worst[team]
            ] or [_by_points(stage, teams, best.place)]
            self._bounds.append((min(low for low, _ in entries), max(high for _, high in entries)))

    def fate(self, team: int, proof: Places) -> str:
        """`through` or `out` if the team finishes in that place, or else what it depends on."""
        least, most = tuple(proof.least[team]), tuple(proof.most[team])
        groups = zip(self._cup.groups, self._bounds, strict=True)
        others = [bounds for teams, bounds in groups if team not in teams]
        if sum(high >= least for _, high in others) < self._count:
            return "through"
        if sum(low > most for low, _ in others) >= self._count:
            return "out"
        if not least or any(low != high and high >= least and low <= most for low, high in others):
            return "other groups"
        return "goals" if least != most else "tiebreaks off the pitch"


def _across_groups(cup: Tournament) -> list[str]:
    """The leading rules that read scores. None can be bounded if some matches may not count."""
    best = cup.spec.best
    if not best or (best.equalise and len(set(map(len, cup.groups))) > 1):
        return []
    return list(takewhile(tiebreaks.OVERALL.__contains__, best.tiebreaks))


def _figures(stage: GroupStage, goals: Shorts) -> tuple[Floats, Floats]:
    """A figure that any step moves has no bound on that side."""
    record = Record(len(stage.first_seats), stage.sides, goals, stage.points)
    counts = [record.count(rule) for rule in _across_groups(stage.tournament)]
    figures = np.reshape(counts, (len(counts), record.teams, goals.shape[2])).transpose(1, 0, 2)
    base, steps = figures[..., 0], figures - figures[..., :1]
    falls, rises = (steps < 0).any(axis=2), (steps > 0).any(axis=2)
    return np.where(falls, -np.inf, base), np.where(rises, np.inf, base)


def _by_points(stage: GroupStage, teams: list[int], place: int) -> tuple[Key, Key]:
    """Whoever finishes in a place has at least, and at most, that place's points."""
    cup, worth = stage.tournament, stage.points[:3]
    rules = _across_groups(cup)
    unknown = (-np.inf,) * len(rules), (np.inf,) * len(rules)
    if rules[:1] != ["points"] or cup.spec.group_stage.tiebreaks[0] != "points":
        return unknown
    now = Record(len(stage.first_seats), stage.sides, stage.scores, stage.points).count("points")
    left = np.bincount(stage.sides[~stage.played].ravel(), minlength=len(now))
    low, high = (np.sort((now[:, 0] + left * end(worth))[teams])[-place] for end in (min, max))
    return (low, *unknown[0][1:]), (high, *unknown[1][1:])


def _proved(stage: GroupStage, goals: Shorts) -> tuple[Shorts, Flags]:
    """For each pair of rivals, 1 or -1 if the first or the second is certainly above, or else 0.

    A rule that no step can affect is applied as usual. Where one can, a lead that no step narrows
    is still proved, and the level set is then frozen: later rules cannot know who is left in it.
    """
    table, (first, second) = stage.standings(goals, Stream("needs"), None), stage.rivals.T
    lead, frozen = np.zeros(len(first), np.int16), np.zeros_like(table.groups.rank)
    seen: set[str] = set()

    def figure(rule: str, ranking: Ranking) -> Shorts | None:
        figures = table.within_group(rule, ranking) if rule in tiebreaks.BY_SCORES else None
        if figures is None:
            return None
        level = (ranking.rank[first, 0] == ranking.rank[second, 0]) & (frozen[first, 0] == 0)
        gaps = figures[first] - figures[second]
        ahead, steps = np.sign(gaps[:, 0]), gaps[:, 1:] - gaps[:, :1]
        if rule not in seen:  # a rule that is applied again may pass over some level sets
            np.copyto(lead, ahead, where=level & (ahead[:, None] * steps >= 0).all(axis=1))
        seen.add(rule)
        frozen[first[level & steps.any(axis=1)]] = 1
        frozen[ranking.level_with(frozen) > 0] = 1
        return figures * (frozen == 0)

    for rule in table.groups.steps(table.rules, figure):
        if rule == tiebreaks.SUPPLIED_ORDER:
            break
    apart = np.sign(table.groups.rank[second, 0] - table.groups.rank[first, 0])
    return np.where(apart, apart, lead), frozen[:, 0] > 0
