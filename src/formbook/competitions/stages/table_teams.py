"""Which teams are in each group of a table, as far as the results have settled that."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from formbook.competitions.proofs import holders
from formbook.competitions.ranking import spread
from formbook.competitions.slots import EMPTY
from formbook.competitions.stages.table import Table
from formbook.data.matches import Row, linked_teams
from formbook.errors import FormbookError

if TYPE_CHECKING:
    from formbook.competitions.progress import Progress

Groups = dict[str, list[int]]


def groups_of(progress: "Progress", stage: Table, rows: Sequence[Row]) -> Groups | None:
    """None while an earlier stage, a draw of lots or the stage's own draw leaves them open.

    Real matches rule out the paths on which their two teams are not together.
    """
    known, index = progress.known, progress.competition.index
    teams = known.slots[list(stage.entering)]
    if (teams[:, known.possible] == EMPTY).any():
        return None
    if stage.rules.pots:
        return _drawn(progress, stage, rows)
    if (teams != teams[:, :1]).any():
        group = spread(stage.group_of[:, None], teams, np.full((len(index), 1), EMPTY))
        met = False
        for row in rows:
            home, away = (group[index[row[side]]] for side in ("home_team", "away_team"))
            if (together := known.possible & (home == away) & (home != EMPTY)).any():
                known.possible, met = together, True
        left = group[:, known.possible]
        if (left != left[:, :1]).any():
            if met:
                raise FormbookError(
                    f"{progress.competition.file}: the scores leave open who is in which group of "
                    f"{stage.title}. Give the real order of the level teams with --order."
                )
            return None
    first = teams[:, known.possible.argmax()].tolist()
    return {name: [first[row] for row in rows] for name, rows in stage.groups.items()}


def possible_pairs(progress: "Progress", stage: Table) -> list[tuple[int, int]]:
    """The pairs of teams that may yet share a group."""
    may_hold = holders(progress)[list(stage.entering)]
    parts = [range(len(may_hold))] if stage.rules.pots else stage.groups.values()
    members = np.array([may_hold[rows].any(axis=0) for rows in parts], int)
    return [(a, b) for a, b in np.argwhere(np.triu(members.T @ members, 1)).tolist()]


def _drawn(progress: "Progress", stage: Table, rows: Sequence[Row]) -> Groups | None:
    """The real draw: as the format lists it, or else as the stage's fixtures show it."""
    known, competition = progress.known, progress.competition
    entering = known.slots[list(stage.entering)]
    drawn = {name: list(teams) for name, teams in stage.rules.groups.items()}
    if not all(drawn.values()):
        entered = {competition.teams[team] for team in np.unique(entering[:, known.possible])}
        pairs = [(row["home_team"], row["away_team"]) for row in rows]
        pairs = [pair for pair in pairs if entered.issuperset(pair)]
        if not pairs:
            return None
        found = linked_teams(pl.DataFrame(pairs, ["home_team", "away_team"], orient="row"))
        if [*map(len, found)] != [*map(len, stage.groups.values())]:
            raise FormbookError(
                f"{competition.file}: {stage.title} has begun, but its matches do not show all of "
                "its draw. List the teams in its `groups`."
            )
        drawn = dict(zip(drawn, map(sorted, found), strict=True))
    groups = {name: [competition.index[team] for team in teams] for name, teams in drawn.items()}
    everyone = np.sort([team for teams in groups.values() for team in teams])
    same = known.possible & (np.sort(entering, axis=0) == everyone[:, None]).all(axis=0)
    if same.any():
        known.possible = same
        return groups
    if progress.given:  # a what-if has sent other teams through
        return None
    strangers = set(everyone.tolist()) - set(entering[:, known.possible.argmax()].tolist())
    raise FormbookError(
        f"{competition.file}: {competition.teams[min(strangers, default=0)]} is in the groups of "
        f"{stage.title}, but the results do not take them there. Mend the groups or the results."
    )
