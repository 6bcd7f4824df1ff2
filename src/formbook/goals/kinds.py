"""Whether a history is of clubs or of nations, judged by its shape.

Only the opening matches are read, so that later rows cannot change the answer.
"""

from collections import Counter

import polars as pl

from formbook.goals.fixtures import Importance, importance

KINDS = ("nations", "clubs")

_ROUNDS = 3
_LARGEST_GROUP = 5
_DAYS_IN_A_ROUND = 4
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
    """Whether the busiest team is in a field, wider than a group, that all plays as often."""
    pairs = opening.select("home_team", "away_team").rows()
    played = Counter(team for pair in pairs for team in pair)
    busiest, rounds = played.most_common(1)[0]
    days = (opening["date"][-1] - opening["date"][0]).days
    if rounds == 1:
        return bool(days < _DAYS_IN_A_ROUND)
    field: set[str] = set()
    reached = {busiest}
    while reached != field:
        field = reached
        reached = {team for pair in pairs if not field.isdisjoint(pair) for team in pair}
    regular = sum(played[team] for team in field) >= 0.7 * rounds * len(field)
    weekly = days >= 6 * (rounds - 1)
    wide = len(field) > _LARGEST_GROUP or (weekly and len(field) == len(played))
    return regular and wide and days <= _DAYS_BETWEEN_ROUNDS * rounds
