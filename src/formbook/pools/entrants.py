"""A tournament's teams, spelled as its pool or its history spells them."""

from collections.abc import Sequence

import polars as pl

from formbook.competitions.tournament import Tournament
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.names import Names
from formbook.errors import FormbookError

_A_HISTORY = 3  # earlier matches a team; with fewer, an entrant without any is no surprise


def enter(
    tournament: Tournament, names: Names, given: Sequence[pl.DataFrame], new_teams: Sequence[str]
) -> Tournament:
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
