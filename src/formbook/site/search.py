"""The index that the search box reads, and the page that lists it for readers with no scripts."""

import json
from collections.abc import Sequence
from itertools import groupby

from formbook.data.spellings import fold
from formbook.site.pages.layout import Entry, Index, Page, Section

INDEX = "assets/search-index.js"
PAGE = "a-z.html"


def entries(pages: Sequence[Page]) -> list[Entry]:
    """Those of the pages in the navigation come last, since they are always in sight."""
    own = [each._replace(path=each.path or page.path) for page in pages for each in page.entries]
    return own + [Entry(page.tab, "Page", path=page.path) for page in pages if page.tab]


def script(title: str, found: Sequence[Entry]) -> bytes:
    """A script and not JSON, since a page opened from a file may not fetch."""
    rows = json.dumps([title, found], separators=(",", ":"))
    return f"formbookIndex(document.currentScript.src, ...{rows});\n".encode()


def page(found: Sequence[Entry]) -> Page:
    """Matches have a list of their own."""
    named = [
        entry for entry in found if entry.kind != "Page" and not entry.path.startswith("matches/")
    ]
    named.sort(key=lambda entry: (_initial(entry), fold(entry.name)))
    sections = [
        Section(letter, [Index(list(rows))], layout="letter")
        for letter, rows in groupby(named, _initial)
    ]
    return Page(PAGE, "A to Z", "Everyone and everything with a page of their own.", sections)


def _initial(entry: Entry) -> str:
    letter = fold(entry.name)[:1]
    return letter.upper() if "a" <= letter <= "z" else "#"
