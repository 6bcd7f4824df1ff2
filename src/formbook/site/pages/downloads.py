"""The page that lists a competition's data files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from formbook.site.figures import Json
from formbook.site.pages.layout import Links, Page, Section
from formbook.site.schemas import FILES
from formbook.site.tables import Table


def page(data: Mapping[str, Json], tables: Mapping[str, Table], copies: Sequence[str]) -> Page:
    named = [
        (f"data/{name}.json", f"{name}.json", FILES[name][1].replace("`", "")) for name in data
    ]
    schemas = [(f"data/schemas/{name}.schema.json", f"{name}.schema.json", "") for name in data]
    sheets = [(f"data/{n}.csv", t.title, f"{n}.csv") for n, t in tables.items() if "/" not in n]
    archive = Links([(copy, Path(copy).name, "") for copy in copies])
    sections = [
        Section("For spreadsheets", [Links(sheets)], "Other tables link to their own CSV files."),
        Section("For programs", [Links(named)]),
        Section("JSON Schemas", [Links(schemas)], folded=True),
        Section("Every forecast published", [archive], folded=True),
    ]
    return Page("data.html", "Data", "Every figure on this site, as files.", sections, tab="Data")
