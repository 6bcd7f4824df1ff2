"""Whether a history is of clubs or of nations, judged by its shape.

Only the opening matches are read, so once a team has played four, later rows change nothing.
"""

from collections import Counter

import polars as pl

from formbook.data.matches import linked_teams
from formbook.goals.fixtures import Importance, importance

KINDS = ("nations", "clubs")

_ROUNDS = 3
_WIDE_FIELD = 10
_SATURDAY = 6
_DAYS_BETWEEN_ROUNDS = 30


def kind_of(history: pl.DataFrame) -> str:
    """`clubs` for a league, and `nations` for friendlies, qualifiers and tournaments."""
    opening = _opening(history)
    if opening.is_empty():
        return "nations"
    labels = opening["tournament"].fill_null("")
    international = pl.Series(map(_is_international, labels)) | opening["neutral"].fill_null(False)
    if 4 * international.sum() > opening.height:
        return "nations"
    return "clubs" if opening["season"].count() or _plays_rounds(opening) else "nations"


def _is_international(tournament: str) -> bool:
    return importance(tournament) in (Importance.FRIENDLY, Importance.FINALS) or any(
        word in tournament.lower() for word in ("qualif", "nations")
    )


def _opening(history: pl.DataFrame) -> pl.DataFrame:
    """The matches before any team's fourth: a group stage, or three rounds of a league."""
    dated = history.drop_nulls("date").sort("date", "home_team", "away_team")
    played: Counter[str] = Counter()
    for row, pair in enumerate(dated.select("home_team", "away_team").iter_rows()):
        played.update(pair)
        if max(played[team] for team in pair) > _ROUNDS:
            return dated.head(row)
    return dated


def _plays_rounds(opening: pl.DataFrame) -> bool:
    """Whether the busiest team is in a league's field, whose teams play in step."""
    pairs = opening.select("home_team", "away_team").rows()
    played = Counter(team for pair in pairs for team in pair)
    busiest, rounds = played.most_common(1)[0]
    days = (opening["date"][-1] - opening["date"][0]).days
    at_weekends = 2 * sum(day.isoweekday() >= _SATURDAY for day in opening["date"]) > len(pairs)
    if rounds < _ROUNDS:  # too early to tell by who meets whom
        return at_weekends
    field = next(teams for teams in linked_teams(opening) if busiest in teams)
    if len(field) < _WIDE_FIELD:
        fits = len(field) == len(played) and days >= 6 * (rounds - 1)  # a small weekly league
    else:
        fits = len(field) >= 0.8 * len(played) or at_weekends  # one league, or several
    in_step = sum(played[team] >= 2 for team in field) >= 0.8 * len(field)
    return fits and in_step and days <= _DAYS_BETWEEN_ROUNDS * rounds
