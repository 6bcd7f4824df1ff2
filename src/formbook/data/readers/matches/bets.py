"""What a fixture's row may give beside its odds: a handicap, a line of goals, or scoring rates."""

import re
import unicodedata
from collections.abc import Mapping

import polars as pl

from formbook.data.readers import cells
from formbook.data.readers.matches.headers import sides
from formbook.data.readers.matches.odds import read_odds
from formbook.data.readers.sheet import Header, Sheet
from formbook.errors import FormbookError, log

RATES = ("home_rate", "away_rate")
TOTAL_ODDS = ("over_odds", "under_odds")  # of 2.5 goals

BET_HEADERS: Mapping[str, tuple[str, ...]] = {
    "handicap": (
        *("handicap", "home handicap", "asian handicap", "handicap line", "AH", "AH line"),
        *("spread", "AHCh", "AHh", "BbAHh"),
    ),
    "total_line": ("total line", "totals line", "goal line", "goals line", "OU line", "O/U"),
    **sides("rate", "rate {side}, {side} lambda, lambda {side}, lam {side}"),
}

RATE = cells.Number("is not a scoring rate. Write the expected goals, from 0 to 30.", 0, 30)
_LINE = cells.Number("is not a line. Write a multiple of 0.25, like -0.75 or 2.5.", -50, 50)
_LEVEL = {"pk", "pick", "level", "scratch"}
_BOOKS = ("PC", "AvgC", "B365C", "P", "Avg", "BbAv", "B365")  # football-data.co.uk's, best first


def bet_titles(header: Header, columns: Mapping[str, str]) -> dict[str, str]:
    found = {
        name: header.find(*([columns[name]] if name in columns else titles))
        for name, titles in BET_HEADERS.items()
    }
    return {name: title for name, title in found.items() if title}


def read_bets(sheet: Sheet, columns: Mapping[str, str]) -> pl.DataFrame:
    """Each row's `line` in the source, and those of `BET_HEADERS` that the sheet has."""
    titles = bet_titles(sheet.header, columns)
    if "line" in sheet.header and not titles.keys() & {"handicap", "total_line"}:
        titles |= _bare_line(sheet)
    if len(given := titles.keys() & RATES) == 1:
        (lacking,) = {*RATES} - given
        raise FormbookError(
            f"{sheet.name}: no {lacking} column. Name yours with --columns {lacking}=HEADER."
        )
    table = pl.DataFrame({"line": sheet.lines}).with_columns(
        sheet.parse(title, RATE if name in RATES else _line, pl.Float64()).alias(name)
        for name, title in titles.items()
    )
    if "total_line" in titles:
        sheet.note_where(table, pl.col("total_line") <= 0, "a line of goals must be above 0.")
    if given:
        blank = pl.col(RATES[0]).is_null() | pl.col(RATES[1]).is_null()
        sheet.note_where(table, blank, "a scoring rate is missing. Give both, or delete the row.")
    return table


def total_odds(sheet: Sheet) -> list[pl.Series]:
    """The prices of over and under 2.5 goals, from the best source that has both."""
    titles, best = sheet.header.titles, list[pl.Series]()
    for book in _BOOKS:
        pair = [f"{book}{sign}2.5" for sign in "><"]
        if all(title in titles for title in pair):
            over, under = read_odds(sheet, [sheet.cells.to_series(titles.index(t)) for t in pair])
            prices = [over.set(under.is_null(), None), under.set(over.is_null(), None)]
            best = [a.fill_null(b) for a, b in zip(best or prices, prices, strict=True)]
    return [prices.alias(name) for prices, name in zip(best, TOTAL_ODDS, strict=False)]


def _bare_line(sheet: Sheet) -> dict[str, str]:
    """A column headed only "line" is a handicap if no line of goals could have its values."""
    values = sheet.parse("line", _line, pl.Float64(), lenient=True)
    if (values < 0.5).any():
        return {"handicap": "line"}
    if values.count():
        log.warning(
            '%s: the column "line" could be a handicap or a line of goals. To price it, give '
            "--columns handicap=line or --columns total_line=line.",
            sheet.name,
        )
    return {}


def _line(text: str) -> float:
    """`-0.75`, or the two halves of it, as in `-0.5/-1` or `-0.5/1`."""
    if text.casefold() in _LEVEL:
        return 0.0
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    halves = [half.strip() for half in re.split("/|, ", text, maxsplit=1)]
    sizes = [abs(_LINE(half)) for half in halves]
    signs = {half[0] for half in halves} & {"+", "-"}
    size = sum(sizes) / len(sizes)
    if size * 4 % 1 or len(signs) > 1 or max(sizes) - min(sizes) > 0.5:
        raise ValueError(_LINE.mend)
    return -size if "-" in signs else size
