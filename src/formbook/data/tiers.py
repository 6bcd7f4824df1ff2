"""Which labels are divisions, and the divisions of results that name none."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import count

import polars as pl

from formbook.data.matches import linked_teams, place
from formbook.errors import FormbookError

_CUP = re.compile(
    r"\bcup|copa|coupe|coppa|pokal|puchar|beker|ta[cç]a|trophy|shield|friendl|play.?off|uefa"
    r"|(champions|europa|conference) league",
    re.IGNORECASE,
)
_BREAK, _OPENING = timedelta(25), timedelta(150)
_FEWEST_CLUBS = 6
_CROSSING = 0.1  # the largest share of a spell's matches that may be cup ties between divisions


def is_cup(label: str | None) -> bool:
    """Whether a label names a cup, a play-off or a friendly, and so no division."""
    return bool(label and _CUP.search(label))


def with_divisions(matches: pl.DataFrame) -> pl.DataFrame:
    """Label the divisions of league results that all have one label, or none.

    Between two breaks, clubs that play only each other are a division. It continues the
    division that most of them were in before. Matches between divisions become cup ties.
    """
    labels = [label for label in matches["tournament"].unique() if not is_cup(label)]
    if len(labels) != 1:
        return matches
    league = pl.col("tournament").eq_missing(labels[0]) & pl.col("date").is_not_null()
    rows = matches.with_row_index("at").filter(league, pl.col("home_score").is_not_null())
    rows = rows.select("at", "date", "home_team", "away_team", "source", "line").sort("date")
    spells = rows.with_columns(spell=(pl.col("date").diff() >= _BREAK).fill_null(False).cum_sum())
    parts = spells.partition_by("spell")
    leagues = [_leagues(part) for part in parts]
    counts = (
        sum(_is_division(clubs, part) for clubs in found)
        for part, found in zip(parts, leagues, strict=True)
    )
    if max(counts, default=0) < 2:
        _refuse_unparted(rows)
        return matches
    found = pl.concat(_labelled(parts, leagues))
    if found["tournament"].n_unique() == 1:
        return matches
    return matches.with_columns(matches["tournament"].clone().scatter(*found))


def _leagues(spell: pl.DataFrame) -> list[set[str]]:
    """The sets of clubs that play each other. A few pairs that meet only once are cup ties."""
    pair = pl.min_horizontal("home_team", "away_team"), pl.max_horizontal("away_team", "home_team")
    repeated = spell.filter(pl.len().over(*pair) > 1)
    whole = linked_teams(spell)
    if repeated.height < (1 - _CROSSING) * spell.height:
        return whole
    return found if len(found := linked_teams(repeated)) > len(whole) else whole


def _is_division(clubs: set[str], rows: pl.DataFrame) -> bool:
    return len(clubs) >= _FEWEST_CLUBS and rows["home_team"].is_in(clubs).sum() > 2 * len(clubs)


def _labelled(parts: list[pl.DataFrame], leagues: list[list[set[str]]]) -> Iterator[pl.DataFrame]:
    """For each spell, its rows' positions and labels."""
    division: dict[str, str] = {}
    numbers = count(1)
    for part, found in zip(parts, leagues, strict=True):
        now: dict[str, str] = {}
        for clubs in found:
            before = Counter(division[club] for club in sorted(clubs) if club in division)
            (usual, most), *rest = before.most_common() or [("", 0)]
            if rest and most < 2 * rest[0][1] and not _is_division(clubs, part):
                if part is parts[-1]:
                    raise _ambiguous(part.filter(pl.col("home_team").is_in(clubs)))
            elif 2 * before.total() < len(clubs) and _is_division(clubs, part):
                now |= dict.fromkeys(clubs, f"Division {next(numbers)}")
            elif usual:
                now |= dict.fromkeys(clubs, usual)
        division |= now
        home, away = (
            pl.col(side).replace_strict(now, default=None, return_dtype=pl.String)
            for side in ("home_team", "away_team")
        )
        yield part.select(
            "at", tournament=pl.when(home == away).then(home).otherwise(pl.lit("Cup"))
        )


def _refuse_unparted(rows: pl.DataFrame) -> None:
    """Divisions that begin side by side, and whose clubs meet later with no break to say when."""
    opening = rows.filter(pl.col("date") < pl.col("date").min() + _OPENING)
    leagues = [clubs for clubs in linked_teams(opening) if _is_division(clubs, opening)]
    if len(leagues) > 1:
        first = pl.col("home_team", "away_team").is_in(leagues[0])
        if (across := rows.filter(pl.sum_horizontal(first) == 1)).height:
            raise _ambiguous(across)


def _ambiguous(rows: pl.DataFrame) -> FormbookError:
    row = rows.row(0, named=True)
    return FormbookError(
        f"{place(row)}: {row['home_team']} and {row['away_team']} had played in different "
        "divisions, and the results do not show which club went up or down. Add a `division` "
        "column, with the cup's name for a cup tie."
    )
