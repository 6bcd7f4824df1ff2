"""Team events as the average of their members.

These two functions are all that `race` and championships know of teams.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.data.sports import Sport
from formbook.races.model import Outlook, Simulating


class Teams(NamedTuple):
    entrants: pl.DataFrame  # `team`, `nation` and `members`, a list in the order of the legs
    outlook: Outlook  # one entry a team


def line_ups(model: Simulating, sport: Sport, squads: list[pl.DataFrame]) -> pl.DataFrame:
    """Each nation's teams, as a start list. `squads` has a start list of candidates for each leg.

    Every leg goes to the best candidate left, marked down if they seldom start.
    """
    rankings = []
    for candidates in squads:
        merit = model.outlook(candidates).mean + np.log(candidates["available"].to_numpy())
        ranked = candidates.with_columns(merit=merit).sort("named", "merit", descending=True)
        rankings.append(ranked.drop_nulls("nation"))
    queues = [dict(r.group_by("nation").agg("athlete").rows()) for r in rankings]
    discipline, chosen = sport.discipline(squads[0]["event"][0]), []
    for nation in sorted(queues[0]):
        taken: list[str] = []
        for number in range(1, discipline.teams + 1):
            for queue in queues:
                taken += [name for name in queue.get(nation, []) if name not in taken][:1]
            if len(taken) == number * len(queues):
                team = nation if number == 1 else f"{nation} {number}"
                chosen += [(name, team, i + 1) for i, name in enumerate(taken[-len(queues) :])]
    schema = {"athlete": pl.String, "team": pl.String, "leg": pl.Int16}
    everyone = pl.concat(squads).unique("athlete", keep="first").drop("team", "leg")
    members = pl.DataFrame(chosen, schema, orient="row").join(
        everyone, "athlete", maintain_order="left"
    )
    return members.with_columns(discipline=pl.lit(discipline.name), p_start=1.0)


def team_outlook(model: Simulating, sport: Sport, start_list: pl.DataFrame) -> Teams:
    """A team performs at the mean of its members, and is ranked if they all finish."""
    name = start_list["discipline"][0]
    # In a mixed event, women are compared with women and men with men.
    order = ("team", "sex", "leg") if start_list["category"][0] == "Mixed" else ("team", "leg")
    rows = start_list.sort(order, maintain_order=True).with_columns(
        turn=pl.int_range(pl.len()).over("team"), bib=None, gap=None, start_place=None
    )
    legs = rows.sort("turn", maintain_order=True).partition_by("turn")
    raced = sport.discipline(name).legs or [name] * len(legs)
    each = [
        model.outlook(leg.with_columns(discipline=pl.lit(discipline), team=None))
        for leg, discipline in zip(legs, raced, strict=True)
    ]
    mean, spread, finish, shared = np.array([outlook[:4] for outlook in each]).swapaxes(0, 1)
    total = np.linalg.norm(spread, axis=0)
    outlook = Outlook(
        mean.mean(axis=0),
        total / len(legs),
        finish.prod(axis=0),
        np.linalg.norm(spread * shared, axis=0) / total,
        each[0].shape,
    )
    entrants = rows.group_by("team", maintain_order=True).agg(
        pl.col("nation").first(), members=pl.col("athlete").sort_by("leg", maintain_order=True)
    )
    return Teams(entrants, outlook)
