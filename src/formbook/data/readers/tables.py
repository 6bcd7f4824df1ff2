"""From a sheet of matches to the canonical table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date

import polars as pl

from formbook.data.matches import ODDS, SCHEMA, conform
from formbook.data.readers import cells
from formbook.data.readers.checks import check_rows, require_column, require_scores, screen
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.layouts import Layout, locate, recognise
from formbook.data.readers.limits import MAX_TEXT
from formbook.data.readers.outcomes import read_outcomes
from formbook.data.readers.sheet import Sheet

_LABELS = ("tournament", "stage", "group", "city", "country", "xg_provider")
_DATA = re.compile(r"(?<![\d:./-])\d\d? ?[-:,;\t|\u2013] ?\d\d?(?![\d:./-])|[,;\t|].*[,;\t|]")
_XG = cells.Number("is not a number of expected goals. Write it like 1.25.", 0, 50)
_PRICE = cells.Number("is not a decimal price. Write one above 1, like 2.50.", 1.0001)
_STATISTICS = ("_yellow", "_red", "_shots", "_on_target")


def match_table(
    sheet: Sheet,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    *,
    hypothetical: bool = False,
) -> pl.DataFrame:
    """Parse and check a sheet whose header names both teams."""
    layout = recognise(sheet.header)
    if layout.repeats_titles:
        sheet = replace(sheet, header=sheet.header.with_repeats_numbered())
    titles = locate(sheet.header, layout, columns or {})
    typed = len(sheet.lines) < layout.history_rows
    sheet = _without_notes(sheet, titles)
    if typed:
        sheet.note_overruns()
    require_column(sheet, titles, "date")
    days = read_dates(
        sheet, titles["date"], dates if typed else None, usual=dates or layout.date_order
    )
    require_scores(sheet, titles, days)
    table = pl.DataFrame(
        {
            "date": days,
            **read_outcomes(sheet, titles),
            **_details(sheet, titles, typed),
            **_best_odds(sheet, layout, titles),
            "line": sheet.lines,
        }
    )
    table = conform(check_rows(sheet, table, hypothetical=hypothetical))
    has_xg = pl.col("home_xg") + pl.col("away_xg") > 0  # providers write a missing xG as 0-0
    table = table.with_columns(
        pl.when(has_xg).then(pl.col("home_xg", "away_xg")),
        xg_provider=pl.when(has_xg).then(pl.coalesce("xg_provider", pl.lit(layout.xg_provider))),
        source=pl.lit(sheet.name),
        typed=typed,
    )
    if layout.autumn_to_spring and "season" not in titles:
        table = table.with_columns(season=_season_of_date())
    return screen(sheet, table, typed)


def _without_notes(sheet: Sheet, titles: Mapping[str, str]) -> Sheet:
    """Drop subheadings and footers: rows of one cell, with nothing like a score in it."""
    teamless = sheet.column(titles["away_team"]).is_null()
    if not teamless.any():
        return sheet
    rows = zip(sheet.lines.filter(teamless), sheet.cells.filter(teamless).iter_rows(), strict=True)
    filled = ((line, [cell for cell in row if cell]) for line, row in rows)
    return sheet.without(
        [n for n, row in filled if len(row) == 1 and not _DATA.search(row[0], 0, MAX_TEXT)]
    )


def _details(sheet: Sheet, titles: Mapping[str, str], typed: bool) -> dict[str, pl.Series]:
    """All but the date and the outcome. A provider's garbled detail does not cost the result."""
    parsers: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(("home_team", "away_team"), cells.proper_name if typed else str),
        **dict.fromkeys(_LABELS, str),
        **{name: cells.count for name in SCHEMA if name.endswith(_STATISTICS)},
        **dict.fromkeys(("home_cards", "away_cards"), _card_points),
        **dict.fromkeys(("home_xg", "away_xg"), _XG),
        **dict.fromkeys(ODDS, _PRICE),
        "neutral": cells.boolean,
        "season": season_label,
        "round": lambda text: text.removesuffix(".0"),
    }
    return {
        name: sheet.parse(titles[name], parser, SCHEMA[name], lenient=not typed)
        for name, parser in parsers.items()
        if name in titles
    }


def _card_points(text: str) -> float:
    # Regulations state conduct as deductions, so -4 and 4 are the same record.
    return cells.count(text.lstrip("-\u2212"))


def season_label(text: str) -> str:
    """`2012/2013`, `2012-13` and `12/13` as `2012/13`, and any other label as it is."""
    if found := re.fullmatch(r"(\d{4}) ?[-/\u2013] ?(?:\d\d)?(\d\d)", text):
        return f"{found[1]}/{found[2]}"
    found = re.fullmatch(r"(\d\d) ?[-/\u2013] ?(\d\d)", text)
    if found and (int(found[1]) + 1) % 100 == int(found[2]):
        return f"{19 if int(found[1]) > 50 else 20}{found[1]}/{found[2]}"
    return text.removesuffix(".0")


def _best_odds(sheet: Sheet, layout: Layout, titles: Mapping[str, str]) -> dict[str, pl.Series]:
    """For each match, the three prices of the best bookmaker that has all three."""
    best: list[pl.Series] = []
    for bookmaker in () if "home_odds" in titles else layout.bookmakers:
        headers = [bookmaker + outcome for outcome in "HDA"]
        if not all(header in sheet.header for header in headers):
            continue
        prices = [sheet.parse(header, _PRICE, pl.Float64(), lenient=True) for header in headers]
        unknown_unless_whole = (prices[0] + prices[1] + prices[2]) * 0
        prices = [price + unknown_unless_whole for price in prices]
        best = [a.fill_null(b) for a, b in zip(best, prices, strict=True)] if best else prices
        if not best[0].has_nulls():
            break
    return dict(zip(ODDS, best, strict=False))


def _season_of_date() -> pl.Expr:
    """Seasons turn on 1 July, but leagues that resumed in June 2020 played on into August."""
    day = pl.col("date")
    resumed = day.is_between(date(2020, 6, 1), date(2020, 6, 30)).any().over("tournament")
    overrun = resumed & day.is_between(date(2020, 7, 1), date(2020, 8, 10))
    start = day.dt.year() - ((day.dt.month() < 7) | overrun).cast(pl.Int32)
    return pl.format("{}/{}", start, (start + 1).cast(pl.String).str.slice(2))
