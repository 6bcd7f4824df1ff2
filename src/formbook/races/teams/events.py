"""All that `race`, `lineup` and championships know of teams."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from formbook.arrays import Floats
from formbook.data.sports import Sport
from formbook.errors import FormbookError
from formbook.races.model import THRESHOLDS, RaceModel, Simulating
from formbook.races.teams.averages import Averages
from formbook.races.teams.legs import legs_of
from formbook.races.teams.scoring import Picks, Relaying, Scoring
from formbook.races.teams.selection import Selector


def forecasts_teams(model: RaceModel) -> bool:
    return isinstance(model, Relaying | Simulating)


def scoring_of(model: RaceModel, legs: list[pl.DataFrame]) -> Scoring:
    if isinstance(model, Relaying):
        return model.scoring(legs)
    if isinstance(model, Simulating):
        return Averages(model, legs)
    raise FormbookError(f"The model {model.name} does not forecast teams. Use dynamic.")


class Teams:
    """A team event's start list, as one model sees it."""

    def __init__(self, model: RaceModel, sport: Sport, start_list: pl.DataFrame) -> None:
        _check_sexes(start_list, sport)
        self._sport, self._legs = sport, legs_of(start_list, sport)
        self.scoring = scoring_of(model, self._legs)
        self.outlook = self.scoring.outlook(self.scoring.as_listed)
        members = pl.col("athlete").sort_by("leg", maintain_order=True)
        teams = pl.concat(self._legs).group_by("team", maintain_order=True)
        self.entrants = teams.agg(pl.col("nation").first(), members=members)

    def leg_table(self, chances: Floats) -> pl.DataFrame | None:
        """One row a member, favourites first: the team's chances, knowing only that leg."""
        if (found := self.scoring.leg_chances(chances)) is None:
            return None
        rank = np.argsort(np.lexsort(-chances.T[::-1]))
        tables = (
            leg.select("team", leg=pl.col("leg").fill_null(number), athlete="athlete")
            .hstack(pl.DataFrame(own, list(THRESHOLDS), orient="row"))
            .with_columns(rank=rank)
            for number, (leg, own) in enumerate(zip(self._legs, found, strict=True), 1)
        )
        return shortened(pl.concat(tables).sort("rank", "leg").drop("rank"), self._sport)


def shortened(table: pl.DataFrame, sport: Sport) -> pl.DataFrame:
    """A table of teams has only the thresholds that mean something in so small a field."""
    deep = [name for name, place in THRESHOLDS.items() if place > sport.team_depth]
    return table.drop(deep) if "team" in table else table


def line_ups(model: RaceModel, sport: Sport, squads: list[pl.DataFrame]) -> pl.DataFrame:
    """Each nation's teams, as a start list. `squads` lists the candidates for each leg."""
    teams = sport.discipline(squads[0]["event"][0]).teams
    return start_list_of(Selector(scoring_of(model, squads)).everyone(teams), sport, squads)


def start_list_of(
    chosen: Mapping[tuple[str, int], Picks], sport: Sport, squads: list[pl.DataFrame]
) -> pl.DataFrame:
    names = [nation if number == 1 else f"{nation} {number}" for nation, number in chosen]
    picks = np.array(list(chosen.values()), np.int64).reshape(-1, len(squads))
    members = pl.concat(
        squad[rows].with_columns(team=pl.Series(names, dtype=pl.String), leg=pl.lit(leg, pl.Int16))
        for leg, (squad, rows) in enumerate(zip(squads, picks.T, strict=True), 1)
    )
    event = sport.discipline(squads[0]["event"][0])
    return members.with_columns(discipline=pl.lit(event.name), p_start=1.0).sort("team", "leg")


def _check_sexes(start_list: pl.DataFrame, sport: Sport) -> None:
    event = sport.discipline(start_list["discipline"][0])
    counts = start_list.drop_nulls("sex").group_by("team", "sex", maintain_order=True).len()
    for team, sex, count in counts.rows() if event.sexes else ():
        if count > (wanted := event.sexes.count(sex)):
            raise FormbookError(
                f'The team "{team}" has {count} {"men" if sex == "M" else "women"}, and a '
                f"{event.name.lower()} takes {wanted}. Correct its members, or their sex column."
            )
