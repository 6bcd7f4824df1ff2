"""From a sheet of matches to the canonical table."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import date

import polars as pl

from formbook.data.matches import LABELS, ODDS, SCHEMA, SIDES, conform
from formbook.data.readers import cells
from formbook.data.readers.dates import DateOrder, read_dates
from formbook.data.readers.limits import MAX_TEXT
from formbook.data.readers.matches.categories import read_categories
from formbook.data.readers.matches.checks import (
    check_rows,
    note_counted_kicks,
    note_wrong_years,
    refuse_both_sides,
    require_column,
    require_scores,
    screen,
    without_repeats,
)
from formbook.data.readers.matches.fixture_cells import split_pairings
from formbook.data.readers.matches.layouts import Layout, locate, recognise
from formbook.data.readers.matches.odds import ODDS_WORD, best_odds, read_odds
from formbook.data.readers.matches.outcomes import read_outcomes
from formbook.data.readers.matches.placeholders import without_placeholders
from formbook.data.readers.matches.team_logs import log_matches, prepare_log
from formbook.data.readers.sheet import Sheet, header_key
from formbook.data.tiers import is_cup
from formbook.errors import log, some_of

_LABELS = ("tournament", "stage", "group", "city", "country", "xg_provider")
_DATA = re.compile(r"(?<![\d:./-])\d\d? ?[-:,;\t|\u2013] ?\d\d?(?![\d:./-])|[,;\t|].*[,;\t|]")
_XG = cells.Number("is not a number of expected goals. Write it like 1.25.", 0, 50)
_STATISTICS = ("_yellow", "_red", "_shots", "_on_target")
_PLAY_OFF_FLAGS = ("playoff", "playoffs", "is playoff", "postseason")
_DATE_PARTS = ("year", "month", "day")
_DATE_LIKE = (
    r"\d[-/.] ?\d\d?[-/.] ?\d|\d\W+\p{L}{3,}\W+\d\d|\p{L}{3} \d\d?,? \d{4}|^(19|20)\d{6}$|^1\d{9}$"
)
_WORTH_NAMING = {
    "home_odds": (ODDS_WORD, "odds", "home_odds=HEADER,draw_odds=HEADER,away_odds=HEADER"),
    "home_xg": ("xg|expectedgoals", "xG", "home_xg=HEADER,away_xg=HEADER"),
    "stage": ("stage|phase|playoff|etapa|postseason", "a stage", "stage=HEADER"),
}


def match_table(
    sheet: Sheet,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    *,
    hypothetical: bool = False,
    as_listed: bool = False,
) -> pl.DataFrame:
    """Parse and check a sheet whose header names both teams.

    Fixtures that are taken `as_listed` need no scores, and may repeat.
    """
    layout = recognise(sheet.header)
    if layout.repeats_titles:
        sheet = replace(sheet, header=sheet.header.with_repeats_numbered())
    titles = locate(sheet.header, layout, columns or {})
    if not titles.keys() & {"home_score", "venue", "fixture"}:
        sheet, titles = _with_goal_titles(sheet, titles)
    sheet, titles = _with_play_off_flag(sheet, _with_match_type(sheet, titles))
    typed = len(sheet.lines) < layout.history_rows
    if "fixture" in titles:
        sheet, titles = split_pairings(sheet, titles)
    sheet = _without_notes(sheet, titles)
    if typed:
        sheet.note_overruns()
    if "date" not in titles and sheet.header.has(*_DATE_PARTS):
        year, month, day = map(sheet.text, _DATE_PARTS)
        days = (year + " " + month + " " + day).str.replace(r"^(\d+) (\d+) ", "$1-$2-")
        sheet = sheet.with_columns({"date": days})
        titles |= {title: title for title in ("date", *_DATE_PARTS)}
    days = _days(sheet, titles, layout, dates, typed)
    if not as_listed:
        require_scores(sheet, titles, days)
    if is_log := "venue" in titles:
        sheet, titles = prepare_log(sheet, titles)
    details = _details(sheet, titles, typed) | read_categories(sheet, titles)
    details |= {name: cells.one_spelling(details[name]) for name in LABELS if name in details}
    details |= _neutral_venues(sheet, titles)
    if priced := {name: titles[name] for name in ODDS if name in titles}:
        details |= zip(priced, read_odds(sheet, [*priced.values()], lenient=not typed), strict=True)
    if "home_odds" not in titles:
        details |= best_odds(sheet, layout.bookmakers, typed=typed or as_listed)
    table = pl.DataFrame({"date": days, **details})
    table = read_outcomes(sheet, titles, table).with_columns(line=sheet.lines)
    table = without_placeholders(sheet, table)
    table = conform(check_rows(sheet, table, hypothetical=hypothetical))
    if is_log:
        table = log_matches(sheet, titles, table, as_given="home_team" in (columns or {}))
    elif typed and not as_listed:
        refuse_both_sides(sheet, table)
    if typed and not as_listed:
        note_wrong_years(sheet, table)
        note_counted_kicks(sheet, titles, table)
    if (typed or not layout.has_repeats) and not as_listed:
        table = without_repeats(sheet, table, typed)
    has_xg = pl.col("home_xg") + pl.col("away_xg") > 0  # providers write a missing xG as 0-0
    table = table.with_columns(
        pl.when(has_xg).then(pl.col("home_xg", "away_xg")),
        xg_provider=pl.when(has_xg).then(pl.coalesce("xg_provider", pl.lit(layout.xg_provider))),
        source=pl.lit(sheet.name),
        typed=typed,
    )
    if layout.autumn_to_spring and "season" not in titles:
        table = table.with_columns(season=_season_of_date())
    table = screen(sheet, table, typed)
    _name_unused(sheet, titles, table)
    return table


def _with_goal_titles(sheet: Sheet, titles: dict[str, str]) -> tuple[Sheet, dict[str, str]]:
    """Name the scores beside the teams that have no header, or one header twice, as in `G, G`."""
    keys = sheet.header.keys
    home, away = (keys.index(header_key(titles[f"{side}_team"])) for side in SIDES)
    beside = range(min(home, away) + 1, min(max(home, away) + 3, len(keys)))

    def holding(key: str, pattern: str) -> list[pl.Series]:
        columns = (sheet.cells.to_series(i) for i in beside if keys[i] == key)
        return [each for each in columns if 2 * each.str.contains(pattern).sum() > each.count()]

    for key in ("score", "goals", "g") if "score" in titles else ("goals", "g", "pts", ""):
        if len(goals := holding(key, r"^\s*\d+(\.0)?\s*$")) == 2:
            found = {"home_score": goals[home > away], "away_score": goals[home < away]}
            others = {name: title for name, title in titles.items() if name != "score"}
            return sheet.with_columns(found), others | {name: name for name in found}
    if "score" not in titles and len(scores := holding("", r"^\s*\d+\s*[-:\u2013]\s*\d")) == 1:
        return sheet.with_columns({"score": scores[0]}), titles | {"score": "score"}
    return sheet, titles


def _with_match_type(sheet: Sheet, titles: dict[str, str]) -> dict[str, str]:
    """A column that tells league matches from cup ties and friendlies names the competition."""
    title = "tournament" not in titles and sheet.header.find_sole("type", "match type", "game type")
    if title and len({*map(is_cup, sheet.column(title).unique())}) > 1:
        return titles | {"tournament": title}
    return titles


def _with_play_off_flag(sheet: Sheet, titles: dict[str, str]) -> tuple[Sheet, dict[str, str]]:
    """A column of yes and no, headed `playoff`, names the stage."""
    title = "stage" not in titles and sheet.header.find_sole(*_PLAY_OFF_FLAGS)
    if (
        not title
        or not (flags := sheet.parse(title, cells.boolean, pl.Boolean(), lenient=True)).any()
    ):
        return sheet, titles
    stages = flags.fill_null(False).replace_strict({True: "Play-offs", False: "Regular season"})
    return sheet.with_columns({"stage": stages}), titles | {"stage": "stage", "play_off": title}


def _days(
    sheet: Sheet, titles: Mapping[str, str], layout: Layout, order: DateOrder | None, typed: bool
) -> pl.Series:
    """The dates, which are all null only if no column looks as if it held them."""
    if "date" in titles:
        usual = order or layout.date_order
        return read_dates(
            sheet, titles["date"], order if typed else None, usual=usual, padded=not order
        )
    for title, column in _unused(sheet, {**titles, "finished": ""}):  # "Played" may hold dates
        if column.drop_nulls().head(100).str.contains(_DATE_LIKE).mean() > 0.5:  # type: ignore[operator]
            require_column(sheet, titles, "date", f' "{title}" looks like it.')
    return sheet.constant(None, pl.Date())


def _unused(
    sheet: Sheet, titles: Mapping[str, str], words: str = ""
) -> Iterator[tuple[str, pl.Series]]:
    """The filled columns that were not read, of those with these words in their titles."""
    used = {*map(header_key, titles.values())} - {""}
    for i, key in enumerate(sheet.header.keys):
        if key not in used and re.search(words, key) and sheet.cells.to_series(i).count():
            yield sheet.header.titles[i], sheet.cells.to_series(i)


def _name_unused(sheet: Sheet, titles: Mapping[str, str], table: pl.DataFrame) -> None:
    """Name the columns that look like odds, xG or a stage, where the table has none."""
    for name, (looks, what, mend) in _WORTH_NAMING.items():
        if table[name].count() or (name in titles and name == "stage"):
            continue
        unused = [
            title
            for title, column in _unused(sheet, titles, looks)
            if name == "stage" or column.str.contains(r"^[-+]?\d").any()
        ]
        if unused:
            log.warning(
                "%s: not read as %s: %s. To use %s, give --columns %s.",
                *(sheet.name, what, some_of(unused), "them" if unused[1:] else "it", mend),
            )


def _without_notes(sheet: Sheet, titles: Mapping[str, str]) -> Sheet:
    """Drop subheadings and footers: rows of one cell, with nothing like a score in it."""
    teamless = sheet.column(titles["away_team"]).is_null()
    if not teamless.any():
        return sheet
    rows = zip(sheet.lines.filter(teamless), sheet.cells.filter(teamless).iter_rows(), strict=True)
    filled = ((line, [cell for cell in row if cell]) for line, row in rows)
    return sheet.without_headings(
        {n: row[0] for n, row in filled if len(row) == 1 and not _DATA.search(row[0], 0, MAX_TEXT)}
    )


def _details(sheet: Sheet, titles: Mapping[str, str], typed: bool) -> dict[str, pl.Series]:
    """All but the date and the outcome. A provider's garbled detail does not cost the result."""
    typed = typed or ("home_team" in titles and cells.are_garbled(sheet.text(titles["home_team"])))
    parsers: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(("home_team", "away_team"), cells.proper_name if typed else str),
        **dict.fromkeys(_LABELS, str),
        **{name: cells.count for name in SCHEMA if name.endswith(_STATISTICS)},
        **dict.fromkeys(("home_cards", "away_cards"), _card_points),
        **dict.fromkeys(("home_xg", "away_xg"), _XG),
        "neutral": cells.boolean,
        "season": cells.season_label,
        "round": lambda text: text.removesuffix(".0"),
    }
    return {
        name: sheet.parse(titles[name], parser, SCHEMA[name], lenient=not typed)
        for name, parser in parsers.items()
        if name in titles
    }


def _neutral_venues(sheet: Sheet, titles: Mapping[str, str]) -> dict[str, pl.Series]:
    """In a list of matches, a column of grounds may say `Neutral` in place of one."""
    title = sheet.header.find_sole("venue", "ground", "location")
    if not title or titles.keys() & {"neutral", "venue"}:
        return {}
    neutral = sheet.column(title).str.contains(r"(?i)^\s*(n|neutral( \w+)?)\s*$")
    return {"neutral": neutral.fill_null(False)} if neutral.any() else {}


def _card_points(text: str) -> float:
    # Regulations state conduct as deductions, so -4 and 4 are the same record.
    return cells.count(text.lstrip("-\u2212"))


def _season_of_date() -> pl.Expr:
    """Seasons turn on 1 July, but leagues that resumed in June 2020 played on into August."""
    day = pl.col("date")
    resumed = day.is_between(date(2020, 6, 1), date(2020, 6, 30)).any().over("tournament")
    overrun = resumed & day.is_between(date(2020, 7, 1), date(2020, 8, 10))
    start = day.dt.year() - ((day.dt.month() < 7) | overrun).cast(pl.Int32)
    return pl.format("{}/{}", start, (start + 1).cast(pl.String).str.slice(2))
