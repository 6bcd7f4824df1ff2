"""The page that lists a competition's data files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from formbook.site.edition import Edition
from formbook.site.figures import Json
from formbook.site.pages.layout import Links, Page, Section
from formbook.site.schemas import FILES
from formbook.site.tables import Table


def page(
    edition: Edition, data: Mapping[str, Json], tables: Mapping[str, Table], copies: Sequence[str]
) -> Page:
    named = [
        (f"data/{name}.json", f"{name}.json", FILES[name][1].replace("`", "")) for name in data
    ]
    schemas = [(f"data/schemas/{name}.schema.json", f"{name}.schema.json", "") for name in data]
    sheets = [
        (f"data/{name}.csv", f"{name}.csv", t.title)
        for name, t in tables.items()
        if "/" not in name
    ]
    sections = [
        Section("JSON", [Links(named)]),
        Section(
            "CSV",
            [Links(sheets)],
            edition.sport.worded("For spreadsheets. Tables on other pages link to their own."),
        ),
        Section("JSON Schemas", [Links(schemas)]),
        Section("Every forecast published", [Links([(c, Path(c).name, "") for c in copies])]),
    ]
    return Page("data.html", "Data", "Every figure on this site, as files.", sections, tab="Data")
