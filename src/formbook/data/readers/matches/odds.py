"""The prices of a home win, a draw and an away win, from whichever columns hold them."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from formbook.data.matches import ODDS
from formbook.data.readers import cells
from formbook.data.readers.sheet import Header, Sheet
from formbook.errors import log, some_of

PRICE = cells.Odds("is not a price. Write odds like 2.50, 3/2 or +150.", 1.0001)
ODDS_WORD = "odd|price|quot[ae]|cuota|cote|kurs|b(et)?365|pinnacle|betfair|moneyline|^ml|ml$"

_OUTCOMES = [
    *(("hometeamwin", "draw", "awayteamwin"), ("homewin", "draw", "awaywin")),
    *(("home", "draw", "away"), ("home", "tie", "away"), ("h", "d", "a"), ("1", "x", "2")),
    *(("heim", "remis", "gast"), ("local", "empate", "visitante")),
]
_LONG, _UNSIGNED = 100, r"^\s*([1-9]\d{2,6})(?:\.0)?\s*$"
_STRAY = 0.01  # the share of rows that may go unread in silence
_TWO_WAY_BOOK = 0.98  # less than this, and a price for the draw is missing
_OTHER_MARKET = re.compile(r"ht|half|1st|2nd|corner|handicap|prob|implied")
_PREFERENCE = ("clos", "avg|average|mean", "^(?!.*(open|max|best))")


def read_odds(
    sheet: Sheet, titles: Sequence[str | pl.Series], *, lenient: bool = True
) -> list[pl.Series]:
    """The decimal prices of one market's outcomes.

    A spreadsheet drops the + of American odds. So 150 is +150 in a row that has a signed price,
    or in which every price is of that kind.
    """
    written = [sheet.column(title) if isinstance(title, str) else title for title in titles]
    prices = [sheet.parse(column, PRICE, pl.Float64(), lenient=lenient) for column in written]
    if not any((price >= _LONG).any() for price in prices):
        return prices
    marks = pl.DataFrame([column.alias(str(k)) for k, column in enumerate(written)])
    american = marks.select(
        pl.any_horizontal(pl.all().str.contains(r"^\s*[-+\u2013\u2212]\d"))
        | pl.all_horizontal(pl.all().str.contains(rf"(?i){_UNSIGNED}|^ev"))
    ).to_series()
    signed = (with_plus(column).zip_with(american.fill_null(False), column) for column in written)
    return [sheet.parse(column, PRICE, pl.Float64(), lenient=True) for column in signed]


def with_plus(written: pl.Series) -> pl.Series:
    """American odds, with the sign that positive ones may have lost."""
    return written.str.replace(_UNSIGNED, "+$1")


def best_odds(
    sheet: Sheet, bookmakers: Sequence[str], *, typed: bool = False
) -> dict[str, pl.Series]:
    """For each match, the three prices of the best source that has all three."""
    listed = ([bookmaker + outcome for outcome in "HDA"] for bookmaker in bookmakers)
    sources = [titles for titles in listed if sheet.header.has(*titles)]
    sources = sources or sorted(_named_as_odds(sheet.header), key=_rank) or _unnamed(sheet)
    best: list[pl.Series] = []
    for titles in sources:
        prices = read_odds(sheet, titles)
        whole = _book(prices) > 0.25  # else they are percentages
        if not whole.all(ignore_nulls=False):
            prices = [price.set(~whole.fill_null(False), None) for price in prices]
        best = [a.fill_null(b) for a, b in zip(best, prices, strict=True)] if best else prices
        if not best[0].has_nulls():
            break
    if best and typed:
        _report_unread(sheet, sources[0], best[0])
    return dict(zip(ODDS, best, strict=True)) if best else _two_way(sheet)


def _book(prices: Sequence[pl.Series]) -> pl.Series:
    """The sum of the chances that the prices quote."""
    return sum((1 / price for price in prices[1:]), 1 / prices[0])


def _unnamed(sheet: Sheet) -> list[list[str]]:
    """Columns such as `H`, `D` and `A` hold odds if most of their rows make a bookmaker's book."""
    headed = ([*titles] for titles in _OUTCOMES if all(map(sheet.header.find_sole, titles)))
    books = ((titles, _book(read_odds(sheet, titles))) for titles in headed)
    return [titles for titles, book in books if 2 * book.is_between(0.98, 1.3).sum() > book.count()]


def _report_unread(sheet: Sheet, titles: Sequence[str], read: pl.Series) -> None:
    if not read.has_nulls():
        return
    written = pl.DataFrame([sheet.text(title) for title in titles]).with_columns(line=sheet.lines)
    if (unread := written.filter(read.is_null()).drop_nulls()).height > _STRAY * len(read):
        log.warning(
            "%s, row %s: not read as odds: %s. Write them like 2.50, 3/2 or +150, in cells that "
            "a spreadsheet holds as text.",
            *(sheet.name, some_of(unread["line"].to_list()), ", ".join(unread.row(0)[:-1])),
        )


def _two_way(sheet: Sheet) -> dict[str, pl.Series]:
    """Prices on the winner alone. Football's models and scores pass over them."""
    for titles in sorted(_named_as_odds(sheet.header, [("home", "away")]), key=_rank):
        home, away = read_odds(sheet, titles)
        whole = (_book([home, away]) > _TWO_WAY_BOOK).fill_null(False)
        return {"home_odds": home.set(~whole, None), "away_odds": away.set(~whole, None)}
    return {}


def _named_as_odds(
    header: Header, spellings: Sequence[Sequence[str]] = _OUTCOMES
) -> Iterator[list[str]]:
    """Sets of headers that differ only in the outcome, such as `avg_home_odds`."""
    for key in header.keys:
        if key == "1" or (re.search(ODDS_WORD, key) and not _OTHER_MARKET.search(key)):
            for outcomes in spellings:
                for found in re.finditer(outcomes[0], key):
                    titles = [key[: found.start()] + word + key[found.end() :] for word in outcomes]
                    if all(header.keys.count(title) == 1 for title in titles):
                        yield titles


def _rank(titles: list[str]) -> list[bool]:
    return [not re.search(words, titles[0]) for words in _PREFERENCE]
