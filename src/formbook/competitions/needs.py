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
from formbook.competitions.competition import Competition
from formbook.competitions.final_points import final_points
from formbook.competitions.paths import Paths
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import Ranking, Record
from formbook.competitions.stages.standings import Standings
from formbook.competitions.stages.table import Table
from formbook.competitions.stages.table_matches import TableMatches
from formbook.streams import Stream

OUTCOMES = list(product(range(3), range(3)))
"""Of a group's two matches, as home win, draw and away win."""

_LEAST = np.array([(1, 0), (0, 0), (0, 1)], np.int16)


Key = tuple[float, ...]  # figures in the order of their rules, so that more is better


class LastRound(NamedTuple):
    table: TableMatches
    group: str
    teams: list[int]
    matches: list[int]  # one or two, by position in the table


class Places(NamedTuple):
    """By team. No place outside `best` to `worst` is possible, whatever the scores."""

    best: Shorts
    worst: Shorts
    on_goals: Flags  # otherwise only a rule off the pitch can choose between them
    least: Floats  # (teams, rules): bounds on the figures that rank the best of the rest
    most: Floats


def last_rounds(progress: Progress) -> Iterator[LastRound]:
    """The groups in play that have one match left, or two with no team in both.

    A group from which nobody goes on has none, and nor has a table that counts other results.
    The proofs rest on football's scores and points.
    """
    table = next((each for each in progress.tables.values() if not each.finished), None)
    if not (table and table.groups) or table.stage.carried or table.stage.rules.listed:
        return
    weights = table.stage.rules.points.weights
    if not progress.competition.is_football or weights.heeds_overtime or weights.close_loss:
        return
    onward = onward_slots(progress.competition, table.stage)
    for (name, teams), rows in zip(table.groups.items(), table.stage.groups.values(), strict=True):
        left = np.flatnonzero(~table.locked & np.isin(table.sides[:, 0], teams)).tolist()
        apart = len(left) in (1, 2) and len(np.unique(table.sides[left])) == 2 * len(left)
        if apart and table.stage.places[rows[0]] in onward:
            yield LastRound(table, name, teams, left)


def best_of_the_rest(competition: Competition, stage: Table) -> Table | None:
    """The ranking that takes some of a table's groups' teams in one place."""
    return next(
        (
            s
            for s in competition.tables
            if s.best and s.carried == (stage,) and s.ranking and not s.ranking.teams
        ),
        None,
    )


def onward_slots(competition: Competition, stage: Table) -> list[int]:
    """The places that go on to a later stage, with any above them, and the best of the rest."""
    entering = {slot for later in competition.road for slot in later.entering}
    best = best_of_the_rest(competition, stage)
    slots = [slot for slot in (best.best if best else ()) if slot in entering]
    for rows in stage.groups.values():
        places = [stage.places[row] for row in rows]
        slots += places[
            : max((k + 1 for k, slot in enumerate(places) if slot in entering), default=0)
        ]
    return slots


def places(progress: Progress, rounds: Sequence[LastRound], outcomes: tuple[int, int]) -> Places:
    """The proof for each of these groups, if its matches have these outcomes."""
    table = rounds[0].table
    goals = np.repeat(progress.scores, 5, axis=2)
    for last in rounds:
        for k, (match, outcome) in enumerate(zip(last.matches, outcomes, strict=False)):
            goals[table.first + match] = _LEAST[outcome, :, None]
            goals[table.first + match, :, 1 + 2 * k] += 1
            goals[table.first + match, :, 2 + 2 * k] *= 2
    paths = Paths(progress, Stream("needs"), goals, width=5, stand_ins=False)
    paths.slots[:] = progress.known.slots[:, progress.known.possible.argmax(), None]
    standings = paths.table(table.stage)
    lead, on_goals = _proved(standings)
    first, second = table.stage.rivals.T

    def by_team(figures: Indices | Flags) -> Shorts:
        return standings.by_team(figures[:, None])[:, 0]

    def rivals(of_first: Flags, of_second: Flags) -> Shorts:
        above = np.concatenate([first[of_first], second[of_second]])
        return by_team(np.bincount(above, minlength=len(on_goals)))

    best, worst = 1 + rivals(lead < 0, lead > 0), 1 + rivals(lead <= 0, lead >= 0)
    rules = _across_groups(progress.competition, table.stage)
    return Places(best, worst, by_team(on_goals) > 0, *_figures(standings.record, rules))


class Thirds:
    """Bounds on each group's entry in the table of the best of the rest, and what they prove."""

    def __init__(
        self, progress: Progress, table: TableMatches, proofs: Mapping[str, Sequence[Places]]
    ) -> None:
        """`proofs` has, by group, one for each way that it can end. Other groups have far to go."""
        stage = best_of_the_rest(progress.competition, table.stage)
        assert stage and stage.ranking and table.groups
        best, rules = stage.ranking, _across_groups(progress.competition, table.stage)
        self.place, self._groups = best.place, list(table.groups.values())
        self._count, self._bounds = best.count, list[tuple[Key, Key]]()
        for group, teams in table.groups.items():
            entries = [
                (tuple(proof.least[team]), tuple(proof.most[team]))
                for proof in proofs.get(group, ())
                for team in teams
                if proof.best[team] <= best.place <= proof.worst[team]
            ] or [_by_points(table, rules, teams, best.place)]
            self._bounds.append((min(low for low, _ in entries), max(high for _, high in entries)))

    def fate(self, team: int, proof: Places) -> str:
        """`through` or `out` if the team finishes in that place, or else what it depends on."""
        least, most = tuple(proof.least[team]), tuple(proof.most[team])
        groups = zip(self._groups, self._bounds, strict=True)
        others = [bounds for teams, bounds in groups if team not in teams]
        if sum(high >= least for _, high in others) < self._count:
            return "through"
        if sum(low > most for low, _ in others) >= self._count:
            return "out"
        if not least or any(low != high and high >= least and low <= most for low, high in others):
            return "other groups"
        return "goals" if least != most else "tiebreaks off the pitch"


def _across_groups(competition: Competition, stage: Table) -> list[str]:
    """The leading rules that read scores. None can be bounded if some matches may not count."""
    ranking = best_of_the_rest(competition, stage)
    best = ranking.ranking if ranking and not competition.spec.adjustments else None
    if not best or (best.equalise and len(set(map(len, stage.groups.values()))) > 1):
        return []
    return list(takewhile(tiebreaks.OVERALL.__contains__, best.tiebreaks))


def _figures(record: Record, rules: list[str]) -> tuple[Floats, Floats]:
    """A figure that any step moves has no bound on that side."""
    counts, goals = [record.count(rule) for rule in rules], record.goals
    figures = np.reshape(counts, (len(counts), record.teams, goals.shape[2])).transpose(1, 0, 2)
    base, steps = figures[..., 0], figures - figures[..., :1]
    falls, rises = (steps < 0).any(axis=2), (steps > 0).any(axis=2)
    return np.where(falls, -np.inf, base), np.where(rises, np.inf, base)


def _by_points(
    table: TableMatches, rules: list[str], teams: list[int], place: int
) -> tuple[Key, Key]:
    """Whoever finishes in a place has at least, and at most, that place's points."""
    weights = table.stage.rules.points.weights
    unknown = (-np.inf,) * len(rules), (np.inf,) * len(rules)
    if rules[:1] != ["points"] or table.stage.rules.tiebreaks[0] != "points":
        return unknown
    now = Record(len(table.index), table.sides, table.scores, weights).count("points")[:, 0]
    totals = list(final_points(table, now, teams))
    if len(totals) > 1:
        totals = [np.hstack([[each.min(axis=0), each.max(axis=0)] for each in totals])]
    held = np.sort(totals[0], axis=1)[:, -place]
    low, high = held.min(), held.max()
    return (low, *unknown[0][1:]), (high, *unknown[1][1:])


def _proved(table: Standings) -> tuple[Shorts, Flags]:
    """For each pair of rivals, 1 or -1 if the first or the second is certainly above, or else 0.

    A rule that no step can affect is applied as usual. Where one can, a lead that no step narrows
    is still proved, and the level set is then frozen: later rules cannot know who is left in it.
    """
    first, second = table.stage.rivals.T
    lead, frozen = np.zeros(len(first), np.int16), np.zeros_like(table.ranking.rank)
    seen: set[str] = set()

    def figure(rule: str, ranking: Ranking) -> Shorts | None:
        figures = table.figure(rule, ranking) if rule in tiebreaks.BY_SCORES else None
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

    for rule in table.ranking.steps(table.rules, figure):
        if rule == tiebreaks.SUPPLIED_ORDER:
            break
    apart = np.sign(table.ranking.rank[second, 0] - table.ranking.rank[first, 0])
    return np.where(apart, apart, lead), frozen[:, 0] > 0
