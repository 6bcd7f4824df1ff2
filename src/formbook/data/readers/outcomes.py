"""The score, status and shoot-out of each row, from whichever columns hold them."""

from collections.abc import Callable, Mapping

import polars as pl

from formbook.data.readers import cells
from formbook.data.readers.notation import Score, parse_score, parse_status
from formbook.data.readers.sheet import Sheet

_SCORE = pl.Struct(dict(zip(Score._fields, [*[pl.Int16] * 4, pl.Boolean, pl.String], strict=True)))
_NO_WINNER = {"draw", "drawn", "tie", "d", "x"}


def read_outcomes(sheet: Sheet, titles: Mapping[str, str]) -> dict[str, pl.Series]:
    """The fields of `Score`, `winner` and `shootout_winner`, as far as the sheet has them."""
    parsers: dict[str, tuple[Callable[[str], object], pl.DataType]] = {
        **dict.fromkeys(Score._fields[:4], (cells.count, pl.Int16())),
        "extra_time": (cells.boolean, pl.Boolean()),
        "status": (parse_status, pl.String()),
        "winner": (_winner, pl.String()),
        "shootout_winner": (str, pl.String()),
    }
    outcomes = {
        name: sheet.parse(titles[name], *parsers[name]) for name in parsers if name in titles
    }
    for name, parser in (("score", parse_score), ("penalties", _shootout), ("notes", _notes)):
        if name in titles:
            for part in _parts(sheet, titles[name], parser):
                known = outcomes.get(part.name)
                outcomes[part.name] = part if known is None else part.fill_null(known)
    return outcomes


def _parts(sheet: Sheet, title: str, parser: Callable[[str], Score]) -> pl.DataFrame:
    return sheet.parse(title, lambda text: parser(text)._asdict(), _SCORE).struct.unnest()


def _winner(text: str) -> str | None:
    return None if text.casefold() in _NO_WINNER else text


def _shootout(text: str) -> Score:
    kicks = parse_score(text.strip("()"))
    return Score(home_penalties=kicks.home_score, away_penalties=kicks.away_score)


def _notes(text: str) -> Score:
    """FBref's remarks, such as "Match awarded to Bochum" and "Required Extra Time"."""
    text = text.casefold()
    words = (word for word in ("awarded", "postponed", "cancelled", "abandoned") if word in text)
    status = next(map(parse_status, words), None)
    return Score(extra_time="extra time" in text or None, status=status)
