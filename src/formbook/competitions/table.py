"""The real tables of a tournament, with the rule that decided each place."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from formbook.arrays import Flags, Indices, Shorts
from formbook.competitions import tiebreaks
from formbook.competitions.groups import GroupStage
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import Figure, Ranking, Record
from formbook.competitions.tiebreaks import LOTS, REAL_PAIRING, Weights
from formbook.errors import FormbookError
from formbook.streams import Stream

LEVEL = "level"
"""Stands for lots, which are not drawn while matches remain."""

_COLUMNS = {
    "played": Weights(win=1, draw=1, loss=1),
    "won": Weights(win=1),
    "drawn": Weights(draw=1),
    "lost": Weights(loss=1),
    "goals_for": Weights(scored=1),
    "goals_against": Weights(conceded=1),
    "goal_difference": Weights(scored=1, conceded=-1),
}

Rows = list[dict[str, Any]]


def columns(record: Record, among: Shorts | None = None) -> dict[str, Shorts]:
    """The usual columns of a table, for a record with one path."""
    return {
        name: replace(record, points=weights).count("points", among)[:, 0]
        for name, weights in {**_COLUMNS, "points": record.points}.items()
    }


def decide(ranking: Ranking, rules: Sequence[str], figure: Figure, over: Flags) -> list[str]:
    """Rank the rows, and name the rule after which each was level with nobody.

    Rows whose matches are not `over` keep their listed order in place of lots.
    """

    def real_figure(rule: str, ranking: Ranking) -> Shorts | None:
        figures = figure(rule, ranking)
        if rule == LOTS and figures is not None:
            figures[~over, 0] = -np.flatnonzero(~over)
        return figures

    decided = [""] * len(over)
    for rule in ranking.steps(rules, real_figure):
        for row in np.flatnonzero(ranking.level_with()[:, 0] == 0).tolist():
            decided[row] = decided[row] or (rule if over[row] or rule != LOTS else LEVEL)
    return [rule or "points" for rule in decided]


class Tables:
    """`groups` and `best` are rows in table order. `notes` name the places that may not stand."""

    def __init__(self, progress: Progress, seed: int) -> None:
        self._tournament = cup = progress.tournament
        stage = GroupStage(cup, progress.facts)
        self._standings = table = stage.standings(stage.scores.copy(), Stream(str(seed)), None)
        self.notes: list[str] = []
        self.best: Rows = []
        draw = progress.draw if progress.facts.pairings else None
        paths = draw.standings if draw else None

        teams: Indices | Shorts = np.arange(table.record.teams)
        over = np.concatenate([[stage.supplied.finished[g].all()] * len(g) for g in cup.groups])
        proof = _proof(paths.groups, draw.possible) if draw and paths else None
        decided = self._settle(table.groups, table.rules, table.within_group, teams, over, proof)
        rows = self._rows(teams, table.groups, decided, None)
        self.groups = [rows[team] for team in table.order[:, 0]]
        self._check_orders(progress.facts.orders, table.groups.rank[:, 0], over)

        if cup.spec.best:
            teams, rules = table.candidates[:, 0], tiebreaks.complete(cup.spec.best.tiebreaks)
            over = np.full(len(teams), progress.groups_finished)
            proof = _proof(paths.best, draw.possible) if draw and paths else None
            decided = self._settle(table.best, rules, table.across_groups, teams, over, proof)
            rows = self._rows(teams, table.best, decided, table.comparable())
            self.best = sorted(rows, key=lambda row: row["position"])

    def _settle(
        self,
        ranking: Ranking,
        rules: Sequence[str],
        figure: Figure,
        teams: Indices | Shorts,
        over: Flags,
        proof: Shorts | None,
    ) -> list[str]:
        passed_over: dict[int, list[str]] = {}

        def real_figure(rule: str, ranking: Ranking) -> Shorts | None:
            figures = proof if rule == REAL_PAIRING else figure(rule, ranking)
            lacking = self._standings.offpitch.lacking(rule)[teams, None].astype(np.int16)
            stuck = (ranking.level_with() > 0) & (lacking + ranking.level_with(lacking) > 0)
            for row in np.flatnonzero(stuck[:, 0] & over).tolist():
                passed_over.setdefault(row, []).append(rule)
            return figures

        decided = decide(ranking, rules, real_figure, over)
        doubts: dict[tuple[str, ...], list[str]] = {}
        for row, rule in enumerate(decided):
            if rule == LOTS or row in passed_over:
                key = (rule, *passed_over.get(row, []))
                doubts.setdefault(key, []).append(self._tournament.teams[teams[row]])
        for (rule, *missing), names in doubts.items():
            how = "a seeded draw of lots" if rule == LOTS else rule
            why = f", since nothing is supplied for {' or '.join(missing)}" if missing else ""
            self.notes.append(
                f"{', '.join(names)}: placed by {how}{why}. Give the real order with --order."
            )
        return decided

    def _rows(
        self, teams: Indices | Shorts, ranking: Ranking, decided: list[str], among: Shorts | None
    ) -> Rows:
        totals = columns(self._standings.record, among)
        return [
            {
                "group": self._tournament.group_of[self._tournament.teams[team]],
                "position": int(ranking.rank[row, 0]) + 1,
                "team": self._tournament.teams[team],
                **{name: int(total[team]) for name, total in totals.items()},
                "decided_by": decided[row],
            }
            for row, team in enumerate(teams)
        ]

    def _check_orders(self, orders: list[tuple[str, ...]], rank: Shorts, over: Flags) -> None:
        index, group_of = self._tournament.index, self._tournament.group_of
        for order in orders:
            for above, below in combinations(order, 2):
                rivals = group_of[above] == group_of[below]
                if rivals and over[index[above]] and rank[index[above]] > rank[index[below]]:
                    raise FormbookError(
                        f"The order {', '.join(order)} cannot put {above} above {below}. An order "
                        "settles only teams that the scores leave level, and must name them all."
                    )


def _proof(ranking: Ranking, possible: Flags) -> Shorts:
    """How many rivals each row is ahead of on every path that fits the real pairings.

    An order that held on every path anyway is the work of another rule.
    """
    first, second = ranking.rivals.T
    proof = np.zeros((len(ranking.rank), 1), np.int16)
    for above, below in ((first, second), (second, first)):
        ahead = ranking.rank[above] < ranking.rank[below]
        np.add.at(proof[:, 0], above, ahead[:, possible].all(axis=1) & ~ahead.all(axis=1))
    return proof
