"""A market's prices: of each team for a prize, or of the three results of each match."""

import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import polars as pl

from formbook.data.readers import cells
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.forecasts import CHANCES
from formbook.data.readers.limits import check_rows
from formbook.data.readers.matches.headers import HEADERS
from formbook.data.readers.matches.layouts import LAYOUTS
from formbook.data.readers.matches.odds import best_odds, with_plus
from formbook.data.readers.sheet import Header, Sheet, header_key
from formbook.data.readers.sources import Source, read_sheet
from formbook.errors import FormbookError, did_you_mean, some_of

MAX_PRICES = 250_000

_WANTED = (
    "Prices of a prize need the columns team, and odds, cents or chance. Those of matches need "
    "home_team, away_team, home_odds, draw_odds and away_odds."
)
_TEAM = ("team", "team name", "club", "nation", "country", "selection", "outcome", "name")
_STAMP = ("priced", "priced on", "price date", "odds date", "as of", "observed at", "timestamp")
_UNITS = {
    "odds": "odds",
    "cents": "cents",
    **dict.fromkeys(("percent", "percentage", "pct", "%"), "percent"),
    **dict.fromkeys(("chance", "probability", "prob", "p"), "chance"),
    "price": "price",
}
_FILLERS = {"decimal", "fractional", "implied", "market", "last", "yes", "best", "avg", "in", "to"}
_THOUSANDS = r"^\d(,\d{3}|\.[05]01)$"  # as in odds of 1,001
_FIGURE = cells.Odds("is not a price. Write odds as 6.5 or 11/2, and cents as 17.5.", 0)


class PrizePrice(NamedTuple):
    place: str
    known: date | None
    competition: str | None
    prize: str
    team: str
    quoted: float  # as a chance, with any margin
    as_chance: bool  # it was given as a chance, and not as a price


class MatchPrice(NamedTuple):
    place: str
    known: date | None
    day: date | None
    home: str
    away: str
    odds: tuple[float, float, float]


def read_prices(
    source: Source, prizes: Mapping[str, str], dates: DateOrder | None, encoding: str | None
) -> list[PrizePrice] | list[MatchPrice]:
    """`prizes` has each prize by the keys that may name it. "" is the one meant by default."""
    sheet = read_sheet(source, _is_header, _WANTED, encoding=encoding)
    check_rows(sheet.name, len(sheet.lines), MAX_PRICES, "prices")
    sheet.note_overruns()
    prices = _of_matches(sheet, dates) if _sides(sheet.header) else _of_prizes(sheet, prizes, dates)
    sheet.refuse_faults()
    if not prices:
        raise FormbookError(f"{sheet.name} holds no prices. {_WANTED}")
    return prices


def _is_header(header: Header) -> bool:
    return bool(_sides(header) or (header.find(*_TEAM) and any(map(_unit, header.titles))))


def _sides(header: Header) -> list[str]:
    home, away = (header.find(*HEADERS[name]) for name in ("home_team", "away_team"))
    return [home, away] if home and away else []


def _days(sheet: Sheet, titles: tuple[str, ...], order: DateOrder | None) -> pl.Series:
    title = sheet.header.find(*titles)
    return read_dates(sheet, title, order) if title else sheet.constant(None, pl.Date())


def _of_matches(sheet: Sheet, order: DateOrder | None) -> list[MatchPrice]:
    """Odds that stand beside a score were collected on the day of their match."""
    days, known = _days(sheet, HEADERS["date"], order), _days(sheet, _STAMP, order)
    scored = sheet.optional([*HEADERS["home_score"], "FTHG", "score", "result"]).is_not_null()
    figures = list(best_odds(sheet, LAYOUTS["football-data season"].bookmakers).values())
    if not figures and sheet.header.has(*CHANCES):
        chances = pl.DataFrame({c: sheet.parse(c, _FIGURE, pl.Float64()) for c in CHANCES})
        scale = pl.when(pl.sum_horizontal(CHANCES) > 50).then(100).otherwise(1)
        figures = chances.select((scale / pl.col(c)).alias(c) for c in CHANCES).get_columns()
    homes, aways = map(sheet.text, _sides(sheet.header))
    prices = []
    rows = zip(sheet.lines, known, days, scored, homes, aways, *figures, strict=True)
    for line, stamp, day, played, home, away, *odds in rows if figures else ():
        if None not in (home, away, *odds):
            stamp = stamp or (day if played else None)
            prices.append(MatchPrice(f"{sheet.name}, row {line}", stamp, day, home, away, (*odds,)))
        elif not played:
            sheet.note_lines([line], "give two teams, and three odds such as 2.50.")
    return prices


def _of_prizes(
    sheet: Sheet, prizes: Mapping[str, str], order: DateOrder | None
) -> list[PrizePrice]:
    def prize_named(text: str) -> str:
        if header_key(text) not in prizes:
            known = list(dict.fromkeys(prizes.values()))
            choice = did_you_mean(text, known) or f" Its prizes are {some_of(known, 12)}."
            raise ValueError(f"is no prize of this competition.{choice}")
        return prizes[header_key(text)]

    titles = [title for title in sheet.header.titles if _unit(title)]
    columns = {prizes[_subject(t)]: t for t in reversed(titles) if _subject(t) in prizes}
    if not columns:
        raise FormbookError(
            f'{sheet.name}: the column "{titles[0]}" names no prize of this competition. Call it '
            f"odds, cents or chance, after one of {some_of(sorted({*prizes.values()}), 12)}."
        )
    teams, named = sheet.optional(_TEAM, cells.proper_name), sheet.optional(["prize"], prize_named)
    labels = sheet.optional(["tournament", "competition"])
    days = _days(sheet, (*_STAMP, *HEADERS["date"]), order)
    prices = []
    for usual, title in reversed(columns.items()):
        unit, figures = _quoted(sheet, title)
        rows = zip(sheet.lines, days, labels, named, teams, figures, strict=True)
        for line, day, label, prize, team, quoted in rows:
            if quoted is not None and not (team and 0 <= quoted <= 1):
                mend = "give odds above 1, or a chance of at most 100%" if team else "name the team"
                sheet.note_lines([line], f"{mend}.")
            elif quoted is not None:
                place, as_chance = f"{sheet.name}, row {line}", unit in ("percent", "chance")
                prices.append(
                    PrizePrice(place, day, label, prize or usual, team, quoted, as_chance)
                )
    return prices


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold())


def _unit(title: str) -> str | None:
    return next((unit for word, unit in _UNITS.items() if word in _words(title)), None)


def _subject(title: str) -> str:
    """The key of what a column prices: `title_percent` is of the title."""
    return header_key("".join(w for w in _words(title) if w not in _UNITS and w not in _FILLERS))


def _quoted(sheet: Sheet, title: str) -> tuple[str | None, pl.Series]:
    """A column's unit, and its figures as chances. A bare `price` must show which it is."""
    unit, texts = _unit(title), sheet.text(title).drop_nulls()
    figures = sheet.parse(title, _figure, pl.Float64())
    if unit in ("odds", "price") and texts.str.contains(_THOUSANDS).any():
        sheet.parse(title, cells.unambiguous)
    if texts.str.contains("[%¢]").any():
        unit = "percent" if texts.str.contains("%").any() else "cents"
    if unit == "price" and (figures > 1).any():
        as_odds, as_cents = (1 / figures).sum(), figures.sum() / 100
        if (figures < 1).any() or (as_odds > 2 and 0.5 < as_cents < 1.5):
            unit = "cents"
        elif texts.str.contains("/").any() or (figures > 100).any():
            unit = "odds"
        else:
            raise FormbookError(
                f'{sheet.name}: "{title}" could be decimal odds or cents. Rename it odds or cents.'
            )
    if unit == "odds" and texts.str.contains(r"^-\d{3}").any():  # a spreadsheet drops each +
        figures = sheet.parse(with_plus(sheet.column(title)), _figure, pl.Float64())
    if unit == "odds":
        return unit, 1 / figures
    return unit, figures / (100 if unit in ("cents", "percent") or (figures > 1).any() else 1)


def _figure(text: str) -> float:
    return _FIGURE(text.strip("$%¢ "))
