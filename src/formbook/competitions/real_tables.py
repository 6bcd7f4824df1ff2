"""The real tables of a competition, with the rule that decided each place."""

from itertools import combinations
from typing import Any

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions.match import DOUBLE_FORFEIT
from formbook.competitions.paths import Paths
from formbook.competitions.progress import Progress
from formbook.competitions.ranking import Ranking
from formbook.competitions.stages.standings import Standings
from formbook.competitions.stages.table import Table
from formbook.competitions.tiebreaks import LOTS, REAL_PAIRING, Weights
from formbook.errors import FormbookError
from formbook.notes import Note, Remedy, option
from formbook.streams import Stream

DECIDER = "deciding_match"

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
_IN_OVERTIME = {"overtime_won": Weights(overtime_win=1), "overtime_lost": Weights(overtime_loss=1)}

Rows = list[dict[str, Any]]


class RealTables:
    """`rows` has each table whose teams are known. `notes` name the places that may not stand."""

    def __init__(self, progress: Progress, seed: int) -> None:
        self._progress, self._competition = progress, progress.competition
        self._paths = paths = Paths(progress, Stream(str(seed)), width=1, stand_ins=False)
        self.rows: dict[str, Rows] = {}
        self.notes: list[str] = []
        known = progress.known.slots[:, progress.known.possible.argmax(), None]
        for stage in self._competition.tables:
            table = progress.tables[stage.key]
            if not stage.ranking:
                paths.slots[list(stage.entering)] = known[list(stage.entering)]
            ready = table.groups is not None or (
                stage.ranking and paths.slots[list(stage.entering)].min() >= 0
            )
            if ready and all(earlier.key in self.rows for earlier in stage.carried):
                self.rows[stage.key] = self._rows(paths.table(stage))
        self._apply_deciders()

    @property
    def shown(self) -> Table | None:
        """The main table, or until that has begun, the one that it will carry on from."""
        stage = self._competition.main
        while stage and stage.carried and not self._has_begun(stage):
            stage = stage.carried[0]
        return stage

    @property
    def main(self) -> Rows:
        return self.rows.get(self.shown.key, []) if self.shown else []

    def _has_begun(self, stage: Table) -> bool:
        played = any(match.result for match in self._progress.tables[stage.key].matches)
        return stage.key in self.rows and (played or stage.ranking is not None)

    def points(self, stage: Table) -> Shorts:
        return self._paths.standings[stage.key].points[:, 0]

    def _rows(self, standings: Standings) -> Rows:
        stage, names = standings.stage, self._competition.teams
        teams = standings.by_row(np.arange(len(names), dtype=np.int16)[:, None])[:, 0]
        finished = standings.fair_play.supplied.finished
        over = np.concatenate(
            [[finished[teams[rows]].all()] * len(rows) for rows in stage.groups.values()]
        )
        decided = self._decide(standings, teams, over & (not standings.table.waits))
        standings.fill()
        self._check_orders(standings, over)
        columns = _COLUMNS | (_IN_OVERTIME if self._competition.heeds_overtime else {})
        totals = {name: standings.record.weighted(each)[:, 0] for name, each in columns.items()}
        for table in (standings.table, *(earlier.table for earlier in standings.earlier)):
            lost = [bool(m.result and m.result["status"] == DOUBLE_FORFEIT) for m in table.matches]
            for column in ("played", "lost"):
                np.add.at(totals[column], table.sides[np.array(lost, np.bool_)].ravel(), 1)
        if self._competition.season or self._competition.spec.adjustments:
            adjusted = self._progress.adjusted()
            totals["adjustment"] = 0 * totals["won"] if adjusted is None else adjusted[:, 0]
        totals["points"] = standings.points[:, 0]
        groups: list[str] = [name for name, rows in stage.groups.items() for _ in rows]
        if stage.ranking:  # each team is shown with the group that it came from
            source = standings.earlier[0]
            groups = [list(source.stage.groups)[group] for group in source.group[teams, 0]]
        elif stage.continues and self._competition.season:
            groups = [""] * len(teams)
        places = stage.first_rows + standings.ranking.rank[:, 0]
        rows = [
            {
                "group": groups[row] or None,
                "position": int(stage.positions[places[row]]) + 1,
                "team": names[team],
                **{name: int(total[team]) for name, total in totals.items()},
                "decided_by": decided[row],
            }
            for row, team in enumerate(teams.tolist())
        ]
        return [rows[row] for row in np.argsort(places)]

    def _decide(self, standings: Standings, teams: Shorts, over: Flags) -> list[str]:
        """Rank the rows, and name the rule after which each was level with nobody.

        Rows whose matches are not `over` keep their listed order in place of lots.
        """
        ranking = standings.ranking
        passed_over: dict[int, list[str]] = {}

        def figure(rule: str, ranking: Ranking) -> Shorts | None:
            if rule == REAL_PAIRING:
                return pairing_proof(self._progress, standings.stage)
            figures = standings.figure(rule, ranking)
            if rule == LOTS and figures is not None:
                figures[~over, 0] = -np.flatnonzero(~over)
            if rule in standings.fair_play.lacking:
                lacking = standings.fair_play.lacking[rule][teams, None].astype(np.int16)
                stuck = (ranking.level_with() > 0) & (lacking + ranking.level_with(lacking) > 0)
                for row in np.flatnonzero(stuck[:, 0] & over).tolist():
                    passed_over.setdefault(row, []).append(rule)
            return figures

        decided = [""] * len(over)
        for rule in ranking.steps(standings.rules, figure):
            for row in np.flatnonzero(ranking.level_with()[:, 0] == 0).tolist():
                decided[row] = decided[row] or (rule if over[row] or rule != LOTS else LEVEL)
        doubts: dict[tuple[str, ...], list[str]] = {}
        for row, rule in enumerate(decided):
            if rule == LOTS or row in passed_over:
                key = (rule, *passed_over.get(row, []))
                doubts.setdefault(key, []).append(self._competition.teams[teams[row]])
        for (rule, *missing), names in doubts.items():
            how = "a seeded draw of lots" if rule == LOTS else rule
            why = f", since nothing is supplied for {' or '.join(missing)}" if missing else ""
            mend = Remedy("Give the real order with {}.", option("--order"))
            self.notes.append(Note(f"{', '.join(names)}: placed by {how}{why}.", mend))
        return [rule or "points" for rule in decided]

    def _check_orders(self, standings: Standings, over: Flags) -> None:
        """A league's orders are not checked, since they may be those of another phase."""
        if standings.stage is not self._competition.stages[0] or self._competition.season:
            return
        index = self._competition.index
        group = standings.group
        rank = standings.by_team(standings.ranking.rank)
        done = standings.by_team(over[:, None].astype(np.int16)) > 0
        for order in self._progress.orders:
            for above, below in combinations(order, 2):
                a, b = index[above], index[below]
                if group[a] == group[b] and done[a] and rank[a] > rank[b]:
                    raise FormbookError(
                        f"The order {', '.join(order)} cannot put {above} above {below}. An order "
                        "settles only teams that the scores leave level, and must name them all."
                    )

    def _apply_deciders(self) -> None:
        """The winner of a match that decided a level place goes above the loser."""
        for stage in self._competition.knockouts:
            rows = (
                self.rows.get(stage.table.key, []) if stage.table and stage.rules.if_level else []
            )
            for tie in self._progress.ties[stage.key]:
                at = [k for k, row in enumerate(rows) if row["team"] in tie.teams and tie.winner]
                pair = sorted((rows[k] for k in at), key=lambda row: row["team"] != tie.winner)
                for k, row in zip(at, pair, strict=True):
                    rows[k] = row | {"position": rows[k]["position"], "decided_by": DECIDER}


def pairing_proof(progress: Progress, stage: Table) -> Shorts | None:
    """How many rivals each row is ahead of on every path that fits the real pairings.

    An order that held on every path anyway is the work of another rule.
    """
    real, possible = progress.known.standings.get(stage.key), progress.known.possible
    if not real or possible.all():
        return None
    ranking = real.ranking
    first, second = ranking.rivals.T
    proof = np.zeros((len(ranking.rank), 1), np.int16)
    for above, below in ((first, second), (second, first)):
        ahead = ranking.rank[above] < ranking.rank[below]
        np.add.at(proof[:, 0], above, ahead[:, possible].all(axis=1) & ~ahead.all(axis=1))
    return proof
