"""A tournament's teams, spelled as its pool or its history spells them."""

from collections.abc import Sequence
from copy import copy
from datetime import date

import polars as pl

from formbook.competitions.competition import Competition
from formbook.data import store
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.data.names import Names
from formbook.data.tiers import is_cup
from formbook.errors import FormbookError

_ITS_OWN = 0.9  # the share of a label's matches that must be between a competition's teams
_A_HISTORY = 3  # earlier matches a team; with fewer, an entrant without any is no surprise


def enter(
    tournament: Competition, names: Names, given: Sequence[pl.DataFrame], new_teams: Sequence[str]
) -> Competition:
    """Where a pool or a history knows the field, an entrant that it does not know is a slip."""
    spec = tournament.spec
    if not names.known:
        _found(tournament, names, given)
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


def _found(tournament: Competition, names: Names, given: Sequence[pl.DataFrame]) -> None:
    """With no pool, the files that go back before the competition say which teams there are."""
    given = [names.without_marks(table) for table in given]
    before = HAS_RESULT & (pl.col("date") < tournament.start)
    histories = [table for table in given if table.select(before.any()).item()]
    earlier = [table.filter(before) for table in histories]
    teams = set().union(*map(teams_of, earlier))
    if 2 * sum(table.height for table in earlier) < _A_HISTORY * max(len(teams), 1):
        names.admit(tournament.teams)
    else:
        sides = pl.concat(table[side] for table in histories for side in ("home_team", "away_team"))
        counts = sides.value_counts().rows()
        names.found({team for team, rows in counts if rows > 2 or team in tournament.index})
    for table in given:
        others = [
            t for t in table["tournament"].drop_nulls().unique() if not tournament.answers_to(t)
        ]
        its_own = (
            pl.col("date").is_between(tournament.start, tournament.end)
            & pl.any_horizontal(pl.col("home_team", "away_team").is_in(tournament.teams))
            & ~pl.col("tournament").is_in(others).fill_null(False)
        )
        names.admit_history(table.filter(~its_own))


def with_labels(competition: Competition, matches: pl.DataFrame) -> Competition:
    """Stages that no row names take the labels that are, while they last, all their teams' own."""
    spec, sides = competition.spec, pl.col("home_team", "away_team")
    if spec.tournament or not spec.stages:
        return competition
    during = matches.filter(pl.col("date").is_between(competition.start, competition.end))
    theirs = pl.all_horizontal(sides.is_in(competition.teams))
    shares = dict(during.group_by("tournament").agg(theirs.mean()).rows())
    if any(label and competition.answers_to(label) for label in shares):
        return competition
    own = [label for label, share in shares.items() if share >= _ITS_OWN]
    # Beside a league's matches, a cup's are not its own.
    own = [label for label in own if not is_cup(label)] or own * (len(own) == 1)
    labelled = copy(competition)
    labelled.labels = sorted(label for label in own if label and "friendl" not in label.lower())
    return labelled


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
