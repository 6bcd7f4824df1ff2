"""A tournament's teams, spelled as its pool or its history spells them."""

from collections.abc import Sequence
from copy import copy
from datetime import date

import polars as pl

from formbook.competitions.competition import Competition
from formbook.data import store
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.names import Names
from formbook.errors import FormbookError

_A_HISTORY = 3  # earlier matches a team; with fewer, an entrant without any is no surprise


def enter(
    tournament: Competition, names: Names, given: Sequence[pl.DataFrame], new_teams: Sequence[str]
) -> Competition:
    """Where a pool or a history knows the field, an entrant that it does not know is a slip."""
    spec, founding = tournament.spec, not names.known
    earlier = [table.filter(HAS_RESULT, pl.col("date") < tournament.start) for table in given]
    teams = set().union(*map(teams_of, earlier))
    if founding and 2 * sum(table.height for table in earlier) < _A_HISTORY * max(len(teams), 1):
        names.admit(tournament.teams)
    elif founding:
        sides = pl.concat(table[side] for table in earlier for side in ("home_team", "away_team"))
        regulars = {team for team, matches in sides.value_counts().rows() if matches > 2}
        names.found(regulars | (teams & set(tournament.teams)))
    for table in earlier if founding else ():
        names.admit_history(table)
    unrated = [
        team
        for tier in spec.tiers
        if 2 * sum(map(bool, map(names.find, tier))) < len(tier)
        for team in tier
    ]
    names.admit([*new_teams, *spec.new_teams, *unrated])
    try:
        return tournament.renamed(lambda team: names.require(team, tournament.file))
    except FormbookError as error:
        raise FormbookError(f"{error} A newcomer goes in the file's `new_teams` list.") from None


def with_rankings(competition: Competition, pool: str | None, as_of: date | None) -> Competition:
    """A format with no [fifa_points] breaks ties by the last ranking stored before it began."""
    spec, rules = (
        competition.spec,
        {r for stage in competition.tables for r in stage.rules.tiebreaks},
    )
    if spec.fifa_points or not pool or "fifa_ranking" not in rules:
        return competition
    stored = store.visible(pool, "rankings", as_of)
    ours = stored.filter(
        pl.col("team").is_in(competition.teams), pl.col("date") <= competition.start
    )
    latest = ours.filter(pl.col("date") == pl.col("date").max())
    figure = -latest["rank"] if latest["points"].has_nulls() else latest["points"]
    ranks = {
        team: float(n) for team, n in zip(latest["team"], figure, strict=True) if n is not None
    }
    if ranks:
        competition = copy(competition)
        competition.rankings = ranks
    return competition
