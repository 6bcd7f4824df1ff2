"""A list of fixtures to be priced: every row as it was written, and what each one says."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from formbook.data.matches import ODDS, conform, teams_of
from formbook.data.readers.dates import DateOrder
from formbook.data.readers.limits import check_teams
from formbook.data.readers.matches.bets import (
    BET_HEADERS,
    RATES,
    TOTAL_ODDS,
    bet_titles,
    read_bets,
    total_odds,
)
from formbook.data.readers.matches.documents import match_records
from formbook.data.readers.matches.football_txt import text_matches
from formbook.data.readers.matches.layouts import (
    check_column_names,
    lists_matches,
    locate,
    recognise,
)
from formbook.data.readers.matches.odds import best_odds
from formbook.data.readers.matches.tables import match_table
from formbook.data.readers.sheet import Header, Sheet
from formbook.data.readers.sources import Source, read_sheet
from formbook.errors import FormbookError, did_you_mean, log, some_of

_WANTED = (
    "A fixture list needs the columns home_team and away_team, or lines like Japan v Qatar, or the "
    "columns home_rate and away_rate; name other headers with --columns home_team=HEADER."
)
_OUR_PRICES = re.compile("fair_|market_p_|expected_goals_")  # in a file that is priced again
_ESCAPED_FORMULA = r"^'('*[=+\-@])"
_FIXTURE = (
    *("date", "home_team", "away_team", "home_score", "away_score", "status", "tournament"),
    *("sex", "age_group", "neutral", "country", *BET_HEADERS),
)


class FixtureList(NamedTuple):
    name: str
    own: pl.DataFrame  # the user's rows and columns
    odds: pl.DataFrame  # of each of those rows; it has no columns if none has any
    fixtures: pl.DataFrame  # canonical, with any bets; rows that are alike are there once
    row: pl.Series  # each own row's place in `fixtures`; null if it does not name two teams

    @property
    def has_rates(self) -> bool:
        return RATES[0] in self.fixtures


def read_fixtures(
    source: Source,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    *,
    alone: bool = True,
) -> FixtureList:
    """`columns` may name the headers of bets and rates, as well as those of a match file.

    Unless the list is read `alone`, the latter may be another file's.
    """
    columns = columns or {}
    of_matches = {name: title for name, title in columns.items() if name not in BET_HEADERS}
    check_column_names(of_matches)
    source = _as_polars(source)

    def is_header(header: Header) -> bool:
        has_rates = bool(bet_titles(header, columns).keys() & RATES)
        return has_rates or _names_teams(header, of_matches)

    whole = read_sheet(
        source,
        is_header,
        _WANTED,
        records=lambda document: match_records(document, is_header=is_header),
        encoding=encoding,
        lines=_bare_lines,
    )
    for name, title in columns.items():
        if title not in whole.header and name != "team" and (alone or name in BET_HEADERS):
            hint = did_you_mean(title, whole.header.titles)
            raise FormbookError(f'--columns {name}={title}: no column is "{title}".{hint}')
    if whole.lines.is_empty():
        raise FormbookError(f"{whole.name}: there is no fixture below the header.")

    # A long list repeats itself, so each distinct row is parsed once and each fixture kept once.
    first, written = _distinct(whole.cells)
    header = Header("" if _OUR_PRICES.match(title) else title for title in whole.header.titles)
    sheet = Sheet(whole.name, header, whole.cells[first], whole.lines[first], {}, whole.headings)
    bets = read_bets(sheet, columns).hstack(total_odds(sheet))
    parsed = _fixtures(sheet, of_matches, dates).join(bets, "line", maintain_order="left")
    sheet.refuse_faults()
    row = sheet.lines.replace_strict(parsed["line"], _positions(parsed), default=None)[written]
    own = _own_columns(whole, source)
    if row.has_nulls():  # a subheading or a footer has one cell
        filled = whole.cells.select(pl.sum_horizontal(pl.all().str.strip_chars() != ""))
        kept = row.is_not_null() | (filled.to_series() > 1) | (own.width == 1)
        own, row = own.filter(kept), row.filter(kept)
    first, alike = _distinct(parsed.select(name for name in _FIXTURE if name in parsed))
    odds = parsed.select(n for n in (*ODDS, *TOTAL_ODDS) if n in parsed and parsed[n].count())
    return FixtureList(
        whole.name, own, odds[row] if odds.width else odds, parsed[first], alike[row]
    )


def _as_polars(source: Source) -> Source:
    """A pandas frame keeps its columns' types, unless a column mixes several."""
    if hasattr(source, "reset_index"):
        frame = source.reset_index() if any(source.index.names) else source  # type: ignore[union-attr]
        with suppress(TypeError, ValueError, pl.exceptions.PolarsError):
            return pl.from_pandas(frame)
    return source


def _names_teams(header: Header, columns: Mapping[str, str]) -> bool:
    return lists_matches(header, columns) or "fixture" in locate(header, recognise(header), columns)


def _bare_lines(text: str) -> pl.DataFrame | None:
    """The rows of a list with no header: `Japan v Qatar`, or two cells a line."""
    lines = {n: line for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    if (table := text_matches(text, scored=False)) is not None:
        read = set(table["line"])
        if unread := [n for n in lines if n not in read and re.fullmatch(r"\w\D*", lines[n])]:
            log.warning("Not read as a fixture: line %s.", some_of(unread))
        filled = table.select(column for column in table if column.count())
        return filled.rename({"team1": "home_team", "team2": "away_team"})
    pairs = [(n, *re.split("[,;\t]", line)) for n, line in lines.items()]
    if '"' in text or any(len(pair) != 3 for pair in pairs):
        return None
    return pl.DataFrame(pairs, ["line", "home_team", "away_team"], orient="row")


def _distinct(table: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The position of each distinct row's first appearance, and which of those each row is."""
    filled = [column.name for column in table if column.count()]
    rows = table.with_row_index("\0row")
    earliest = rows.select(pl.first("\0row").over(filled or table.columns)).to_series()
    is_first = earliest == _positions(table)
    return is_first.arg_true(), (is_first.cum_sum() - 1)[earliest]


def _positions(table: pl.DataFrame) -> pl.Series:
    return pl.int_range(table.height, dtype=pl.UInt32, eager=True)


def _fixtures(sheet: Sheet, columns: Mapping[str, str], dates: DateOrder | None) -> pl.DataFrame:
    if _names_teams(sheet.header, columns):
        table = match_table(sheet, columns, dates, as_listed=True)
        if table.is_empty():
            raise FormbookError(f"{sheet.name}: no row names two teams.")
        check_teams(sheet.name, len(teams_of(table)))
        return table
    odds = best_odds(sheet, recognise(sheet.header).bookmakers, typed=True)
    return conform(pl.DataFrame({"line": sheet.lines, "source": sheet.name, **odds}))


def _own_columns(sheet: Sheet, source: Source) -> pl.DataFrame:
    """A frame's columns are as they were, and a file's are text."""
    if isinstance(source, pl.DataFrame):
        return source if source.height == len(sheet.lines) else source[sheet.lines - 1]
    own: dict[str, pl.Series] = {}
    for title, column in zip(sheet.header.titles, sheet.cells, strict=False):
        if title or column.count():
            own[unused_title(title or "column", own)] = column.str.replace(_ESCAPED_FORMULA, "$1")
    return pl.DataFrame(own)


def unused_title(title: str, taken: Mapping[str, object]) -> str:
    numbered = (f"{title}_{n}" for n in range(2, len(taken) + 2))
    return next(each for each in (title, *numbered) if each not in taken)
