"""Result and start-list pages saved from fis-ski.com, as rows in the layout of FIS sheets."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from formbook.data.readers.cells import tidy
from formbook.data.readers.limits import MAX_TEXT
from formbook.data.readers.sheet import WrongFile
from formbook.errors import FormbookError

if TYPE_CHECKING:
    from lxml.html import HtmlElement

MAX_PAGE = 5_000_000  # bytes

_PAGE = re.compile(r"\.html?(\.gz)?$", re.IGNORECASE)
_TITLE = re.compile(r"\| (?P<level>.*?) ?(?:Results|Start List) - (?P<venue>.*) \((?P<land>\w+)\)")
_COLUMNS = {"Rank": "Place", "Bib": "Bib", "FIS code": "FISCode", "Athlete": "Name"}
_COLUMNS |= {"Nation": "Nation"}
_NAME = re.compile(r"[^\d ]+ \D+")
_STATUS = re.compile(
    r"Did not (finish|qualify|start(?! 2))|Disqualified|Not permitted to start|Lapped"
)


def is_page(name: str) -> bool:
    return bool(_PAGE.search(name))


def page_rows(name: str, html: str) -> pl.DataFrame:
    """A page's athletes. A start list has no places, and a trimmed page no date or title."""
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", remove_comments=True)
    page = document_fromstring(f"<html>{html}".encode(), parser)  # lxml refuses an empty one
    title = _TITLE.search(tidy(page.findtext(".//title") or "")[:MAX_TEXT])
    heading = {
        "File": title and title["venue"],
        "Date": _text_of(page, "date__full"),
        "Title": _text_of(page, "event-header__kind"),
        "Event": _text_of(page, "event-header__subtitle") or (title and title["level"]),
        "Venue": title and title["venue"],
        "Country": title and title["land"],
    }
    if re.search("Training|Qualification", f"{heading['Title']} {heading['Event']}"):
        raise WrongFile(f"{name}: this page is of training or a qualification, not of a race.")
    members = list(_members(page))
    if not members and re.search("Team|Relay", heading["Title"] or ""):
        raise FormbookError(f"{name}: this page shows no team's members. Type the result as CSV.")
    rows = [heading | row for row in members or _athletes(page)]
    if not rows:
        raise WrongFile(f"{name}: not a FIS page of results or a start list.")
    return pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))


def _text(element: "HtmlElement") -> str:
    return " ".join(" ".join(element.itertext()).split())


def _text_of(element: "HtmlElement", kind: str) -> str | None:
    return next(map(_text, element.find_class(kind)), None)


def _columns(row: "HtmlElement") -> list[str]:
    """The cells of a row, which lie inside a few wrappers."""
    return _columns(row[0]) if len(row) == 1 else [*map(_text, row)]


def _rows(element: "HtmlElement") -> Iterator["HtmlElement"]:
    """The outermost headings and rows of tables, in the page's order."""
    for child in element:
        yield from [child] if {*child.classes} & {"thead", "table-row"} else _rows(child)


def _status(heading: str) -> str | None:
    found = _STATUS.match(heading)
    return found[0] if found else "DNF" if heading.startswith("Did not") else None


def _members(page: "HtmlElement") -> Iterator[dict[str, str | None]]:
    """In a team event, each team's row is followed by one for each member, in the order of legs."""
    team: dict[str, str | None] = {}
    entered, status, ranked, leg = Counter[str](), None, False, 0
    for part in _rows(page):
        cells = _columns(part) or [""]
        if "thead_slave" in part.classes:
            status = _status(_text(part))
        elif "thead" in part.classes:
            ranked = cells[0] == "Rank"
        elif "table-row_theme_main" in part.classes:
            entered[nation := _text_of(part, "country__name-short") or ""] += 1
            label = nation if entered[nation] == 1 else f"{nation} {entered[nation]}"
            place, leg = cells[0] if ranked else None, 0
            team = {"Team": label, "Nation": nation, "Place": place, "Status": status}
        elif team and "table-row_theme_additional" in part.classes:
            leg += 1
            yield team | {"Leg": str(leg), "Name": next(filter(_NAME.fullmatch, cells), None)}


def _athletes(page: "HtmlElement") -> Iterator[dict[str, str | None]]:
    titles: list[str] = []
    status = None
    for part in _rows(page):
        if "thead_slave" in part.classes:  # "Did not finish 1st run", or a sprint's "Semifinal"
            status = _status(_text(part))
        elif "thead" in part.classes:
            titles = _columns(part)
        elif {"Bib", "Athlete"} <= {*titles} or {"Rank", "Athlete"} <= {*titles}:
            cells = dict(zip(titles, _columns(part), strict=False))
            row = {new: cells.get(old) for old, new in _COLUMNS.items()}
            timed = any("Time" in title for title in titles)
            yield row | {
                "Name": _text_of(part, "athlete-name") or row["Name"],  # without the make of skis
                "Status": status,
                "Time": _text_of(part, "blue") if timed else None,
            }
