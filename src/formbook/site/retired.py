"""What stays at an address that a publish no longer makes.

A chart or a data file keeps its last contents, marked as no longer updated. A page becomes a
notice that leads on.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath
from xml.etree import ElementTree

from markupsafe import Markup

from formbook.site import csv_files
from formbook.site.charts import svg
from formbook.site.charts.svg import tag
from formbook.site.figures import day
from formbook.site.json_files import encoded
from formbook.site.pages.layout import Links, Page, Section

UNLISTED = Markup('<meta name="robots" content="noindex">\n')

_BAND = 30  # pixels


def notice(path: str, last: str, tabs: Collection[Page]) -> Page:
    """`last` is the day on which the page was last published."""
    listing = f"{PurePosixPath(path).parent}.html"  # matches.html, for a match's page
    onward = sorted(tabs, key=lambda page: page.path != listing)
    links = Links([(page.path, page.tab, "") for page in onward])
    lede = f"It was last published on {day(last)}, and is no part of today's forecast."
    return Page(path, "This page is no longer updated", lede, [Section("Up to date", [links])])


def marked(name: str, content: bytes, last: str) -> bytes:
    """Scripts, styles and schemas state no forecast, so they stay as they are."""
    with suppress(ValueError, LookupError, TypeError, ElementTree.ParseError):  # edited by hand
        if name.startswith("charts/"):
            return _chart(content.decode(), last)
        if name.endswith(".csv"):
            heading, *rows = csv_files.read(content)
            remark = f"Last published on {last}"
            return csv_files.written(
                [[*heading, "No longer updated"], *([*r, remark] for r in rows)]
            )
        if name.endswith(".json") and not name.endswith(".schema.json"):
            return encoded({"no_longer_updated": {"last_published": last}} | json.loads(content))
    return content


def _chart(image: str, last: str) -> bytes:
    root = ElementTree.fromstring(image)
    width, height = int(root.attrib["width"]), int(root.attrib["height"]) + _BAND
    words = f"No longer updated. This is the chart of {day(last)}."
    whole = tag(
        "svg",
        tag("title", f"{words} {root.findtext('{*}title', '')}"),
        tag("rect", width=width, height=_BAND, fill=svg.INK),
        tag("text", words, x=20, y=20, font_size=14, font_weight=700, fill=svg.PAPER),
        tag("g", Markup(image), transform=f"translate(0 {_BAND})"),
        xmlns=svg.NAMESPACE,
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=svg.FONT,
        role="img",
    )
    return whole.encode()
