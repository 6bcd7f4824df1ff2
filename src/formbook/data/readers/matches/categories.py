"""Whose matches a sheet's rows are, by its columns, its title and its subheadings."""

from collections.abc import Callable, Mapping
from functools import partial

import polars as pl

from formbook.data.categories import (
    MEN,
    SENIOR,
    WOMEN,
    age_group_of,
    category_of,
    sex_in_heading,
    sex_of,
)
from formbook.data.readers.limits import MAX_TEXT
from formbook.data.readers.matches.headers import HEADERS
from formbook.data.readers.sheet import Sheet

_DIVISIONS = (*HEADERS["tournament"], "division name", "section", "level", "tier", "event")


def read_categories(sheet: Sheet, titles: Mapping[str, str]) -> dict[str, pl.Series]:
    """`sex` and `age_group`. In a column that marks only some rows, the rest are senior men's."""
    labels = [*_other_divisions(sheet, titles), titles.get("category")]
    found = _by_headings(sheet)
    columns: tuple[tuple[str, str | None, Callable[[str], str | None], str], ...] = (
        *(("sex", title, sex_of, MEN) for title in labels),  # here a letter may be a group
        ("sex", titles.get("sex"), partial(sex_of, coded=True), MEN),
        *(("age_group", t, age_group_of, SENIOR) for t in (*labels, titles.get("age_group"))),
    )
    for name, title, parser, usual in columns:
        if title and (marks := sheet.parse(title, parser, lenient=True)).count():
            found[name] = marks if usual in marks else marks.fill_null(found.get(name, usual))
    return found


def _other_divisions(sheet: Sheet, titles: Mapping[str, str]) -> list[str]:
    """Further columns that name a competition, where the first says nothing of whose it is."""
    first = titles.get("tournament")
    others = [title for title in _DIVISIONS if title != first and sheet.header.find_sole(title)]
    if others and first and any(map(category_of, sheet.text(first).unique())):
        return []
    return others


def _by_headings(sheet: Sheet) -> dict[str, pl.Series]:
    """Each row is of the sex that was last named above it."""
    headings = sorted((line, text) for line, text in sheet.headings.items() if text)
    named = {line: sex for line, text in headings if (sex := sex_in_heading(text[:MAX_TEXT]))}
    if WOMEN not in named.values():
        return {}
    above = pl.Series(list(named), dtype=pl.Int32).search_sorted(sheet.lines)
    return {"sex": pl.Series([MEN, *named.values()]).gather(above)}
