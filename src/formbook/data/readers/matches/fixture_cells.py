"""Both teams in one cell, as in `Japan v Qatar` or `Japan 2-1 Qatar`."""

import re
from collections.abc import Mapping

import polars as pl

from formbook.data.readers.sheet import Sheet, WrongFile

_PARTS = dict.fromkeys(("home_team", "away_team", "score"), pl.String())
# The plainest first, since a dash may also be part of a name.
_BETWEEN = (r"(?i:vs?\.?|versus)", r"\d\d? ?[-:\u2013] ?\d\d?", r"[-:xX\u2013\u2014]")


def split_pairings(sheet: Sheet, titles: Mapping[str, str]) -> tuple[Sheet, dict[str, str]]:
    """The sheet with a column for each team, and for the score if the cells hold it."""
    parts = sheet.parse(titles["fixture"], _sides, pl.Struct(_PARTS), lenient=True).struct.unnest()
    if 2 * parts["home_team"].count() <= sheet.text(titles["fixture"]).count():
        raise WrongFile(
            f'{sheet.name}: the column "{titles["fixture"]}" does not hold two teams, as in '
            '"Japan v Qatar". Name the teams with --columns home_team=HEADER,away_team=HEADER.'
        )
    scored = {"score", "home_score"} & titles.keys() or not parts["score"].count()
    names = {name: f"{name} of the fixture" for name in list(_PARTS)[: 2 if scored else 3]}
    return sheet.with_columns({title: parts[n] for n, title in names.items()}), {**titles, **names}


def _sides(text: str) -> dict[str, str | None]:
    for between in _BETWEEN:
        if len(parts := re.split(f" ({between}) ", text)) == 3:
            home, middle, away = parts
            score = middle if middle[0].isdigit() else None
            return {"home_team": home, "away_team": away, "score": score}
    raise ValueError("is not two teams")
