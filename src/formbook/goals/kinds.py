"""Classify results as clubs' or nations', and detect scores that are not football's."""

import polars as pl

from formbook.data.categories import without_category
from formbook.data.matches import PLAYED, teams_of
from formbook.data.name_marks import unmarked
from formbook.data.spellings import look_up, shipped_aliases
from formbook.goals.fixtures import Importance, importance

KINDS = ("nations", "clubs")

_HIGH_MEDIAN, _HIGH_ALONE = 7, 15  # the loser's score, in five matches or more and in fewer
_HOCKEY = 4.5  # goals a game, which few football cups reach
_CLOSE_GAMES = 30  # football has two draws for every three wins by one goal
_SETS, _ENOUGH_SETS = (2, 3, 4), 12  # that win a game, and the results that show it


def kind_of(results: pl.DataFrame) -> str:
    """`nations` if most matches are between countries, by their names or labels; else `clubs`."""
    if results.is_empty():
        return "nations"
    countries, places = shipped_aliases("men-international"), {*results["country"].unique()}
    sides = pl.concat([results["home_team"], results["away_team"]]).drop_nulls().value_counts()
    national = sum(
        count
        for team, count in sides.iter_rows()
        if team in places or look_up(without_category(unmarked(team)), countries)
    )
    if national > results.height:
        return "nations"
    # Clubs play friendlies too, so those say nothing.
    labels = results["tournament"].fill_null("").value_counts().rows()
    telling = [(label, n) for label, n in labels if importance(label) != Importance.FRIENDLY]
    international = sum(n for label, n in telling if _is_international(label))
    return "nations" if 2 * international > sum(n for _, n in telling) else "clubs"


def _is_international(tournament: str) -> bool:
    label = tournament.lower()
    if "club" in label or ("league" in label and "nations" not in label):
        return False
    return importance(label) == Importance.FINALS or "qualif" in label or "nations" in label


def first_to(results: pl.DataFrame, fewest: int = _ENOUGH_SETS) -> int | None:
    """The sets that win a game, if every winner has just so many and no game is level."""
    scores = results.select(pl.col("home_score", "away_score").filter(PLAYED)).drop_nulls()
    low, high = scores.min_horizontal(), scores.max_horizontal()
    if len(high) < fewest or high[0] not in _SETS or (high != high[0]).any() or (low == high).any():
        return None
    # One score over and over is a way to write who won.
    return int(high[0]) if fewest < _ENOUGH_SETS or low.n_unique() > 1 else None


def unlike_football(results: pl.DataFrame) -> str | None:
    """What shows these scores to be another sport's, if anything does."""
    margins = (pl.col("home_score") - pl.col("away_score")).abs()
    late = results.select(margins.filter(pl.col("extra_time") & PLAYED)).to_series()
    overtime = len(late) * (late == 1).all()  # the first goal ends ice hockey's
    scores = results.select(pl.col("home_score", "away_score").filter(PLAYED)).drop_nulls()
    if scores.is_empty():
        return None
    low, high = scores.min_horizontal(), scores.max_horizontal()
    typical = low.sort()[(len(low) - 1) // 2]
    if typical >= (_HIGH_MEDIAN if len(low) >= 5 else _HIGH_ALONE):
        return f"a typical score is {high.sort()[(len(high) - 1) // 2]}-{typical}"
    if sets := first_to(results):
        return f"each of the {len(low):,} winners has {sets}"
    close = int((high - low == 1).sum())
    if close >= _CLOSE_GAMES and not (high == low).any() and scores.n_unique() > 3:
        return f"none of the {len(low):,} is a draw, though {close:,} were won by one"
    like_hockey = (
        overtime > 1 and not (high == low).any() and (high + low).sum() > _HOCKEY * len(low)
    )
    if like_hockey and len(low) >= len(teams_of(results)):  # a knockout cup has no draws either
        return f"none of the {len(low):,} is a draw, and {overtime:,} went to overtime"
    return None
