"""What is certain, whatever the scores to come. Any other 0 or 1 is only what paths showed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from formbook.arrays import Flags, Shorts
from formbook.competitions.final_points import final_points
from formbook.competitions.slots import EMPTY
from formbook.competitions.stages.knockout import Knockout
from formbook.competitions.stages.table import Table

if TYPE_CHECKING:
    from formbook.competitions.progress import Progress
    from formbook.competitions.stages.table_matches import TableMatches

Places = Mapping[str, Flags]
"""By table whose teams are known, as (places, teams): at least the places that each can take."""


class Rest(NamedTuple):
    """The teams that are sure to be among a ranking's best if they enter it, and sure not to be."""

    stage: Table
    through: list[int]
    out: list[int]


def holders(progress: "Progress", places: Places | None = None, rest: Rest | None = None) -> Flags:
    """As (slots, teams): at least the teams that may come to hold each slot."""
    competition, known = progress.competition, progress.known
    slots, places = known.slots[:, known.possible], places or {}
    seen = np.zeros((len(slots), len(competition.teams) + 1), np.bool_)
    constant = (slots == slots[:, :1]).all(axis=1)
    seen[np.arange(len(slots)), slots[:, 0]] = True
    seen[np.flatnonzero(~constant)[:, None], slots[~constant]] = True
    may, open_ = seen[:, :EMPTY], seen[:, EMPTY]

    def feed(outputs: list[int], inputs: list[int], without: list[int] | None = None) -> None:
        teams = np.asarray(may[inputs].any(axis=0))
        teams[without or []] = False
        may[[slot for slot in outputs if open_[slot]]] |= teams

    for stage in competition.stages:
        if isinstance(stage, Knockout):
            ties = [tie for tie in progress.ties.get(stage.key, ()) if tie.winner]
            won = [competition.index[str(tie.winner)] for tie in ties]
            lost = [competition.index[t] for tie in ties for t in tie.teams if t != tie.winner]
            for tie in stage.pairings:
                for side, pot in zip(tie.sides, tie.pots, strict=True):
                    feed([side], list(pot))
                feed([tie.winner], list(tie.sides), lost)
                feed([tie.loser], list(tie.sides), won)
            main = competition.main
            if stage.rules.if_level and main and stage.table is main and main.key in places:
                may[list(competition.standing)] &= places[main.key]
        elif stage.key in places:
            may[list(stage.places)] = places[stage.key]
        else:
            for rows in stage.groups.values():
                entering = stage.entering if stage.rules.pots else [stage.entering[k] for k in rows]
                feed([stage.places[row] for row in rows], list(entering))
            out = rest.out if rest and rest.stage is stage else []
            feed(list(stage.best), list(stage.entering), out)
    return may


def open_places(table: "TableMatches", points: Shorts, seen: Flags) -> Flags:
    """As (places, teams). Points bound them while a group plays, and then they are those `seen`."""
    assert table.groups is not None
    left = np.bincount(table.sides[~table.locked].ravel(), minlength=len(points))
    least, most = (points + worth * left for worth in table.stage.rules.points.span)
    by_points = table.stage.rules.tiebreaks[0] == "points"
    places = np.zeros_like(seen)
    for rows, teams in zip(table.stage.groups.values(), table.groups.values(), strict=True):
        if not left[teams].any() and not table.stage.rules.listed:
            places[rows] = seen[rows]
            continue
        # Rivals that are yet to meet cannot all have their best results, or all their worst.
        totals = [each[..., None] for each in final_points(table, points, teams)]
        above = sum((each > most[teams]).sum(axis=1).min(axis=0) for each in totals) * by_points
        below = sum((each < least[teams]).sum(axis=1).min(axis=0) for each in totals) * by_points
        place = np.arange(len(rows))[:, None]
        places[np.ix_(rows, teams)] = (above <= place) & (place < len(rows) - below)
    return places


def proved(progress: "Progress", places: Places, rest: Rest | None = None) -> dict[str, Flags]:
    """By event, the teams that are sure to make it or sure to miss it."""
    competition, known = progress.competition, progress.known
    may, slots, found = holders(progress, places, rest), known.slots[:, known.possible], {}
    for event, own in competition.events.items():
        sure = ~np.asarray(may[list(own)].any(axis=0))
        theirs = slots[list(own)]
        sure[theirs[:, 0][theirs[:, 0] != EMPTY]] = True
        moving = theirs[(theirs != theirs[:, :1]).any(axis=1)]
        for team in set(moving[:, 0].tolist()) - {EMPTY}:
            sure[team] = (theirs == team).any(axis=0).all()
        for key, open_ in places.items():
            rows = competition.places_of(progress.tables[key].stage)
            missing = open_ & ~np.isin(rows, own)[:, None]
            if rest and set(rest.stage.best) <= set(own):
                missing[:, rest.through] &= ~np.isin(rows, rest.stage.entering)[:, None]
            sure |= open_.any(axis=0) & ~missing.any(axis=0)
        found[event] = sure
    return found
