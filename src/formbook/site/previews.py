"""What a social network or a chat shows for a link to a page: Open Graph tags, and an image."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, urlsplit
from zlib import crc32

from markupsafe import Markup

from formbook.errors import FormbookError
from formbook.site.charts import images, svg
from formbook.site.charts.svg import Chart, tag
from formbook.site.edition import Edition
from formbook.site.figures import basis
from formbook.site.pages.layout import Page

IMAGE = "preview.png"

_WIDTH, _HEIGHT, _MARGIN = 1200, 630, 56


class Preview(NamedTuple):
    """One image serves all of a competition's pages."""

    image: bytes
    version: str  # networks keep an image for as long as its address is the same
    words: str
    credit: str

    @classmethod
    def of(cls, page: Page, edition: Edition) -> "Preview":
        drawn = (block for block in page.blocks() if isinstance(block, Chart))
        stamp = f"{edition.credit} · {basis(edition.made)}"
        card = _card(page, page.preview or next(drawn, None), stamp)
        version = f"{crc32(card.encode()):08x}"
        return cls(images.png(card), version, page.summary, edition.credit)

    def tags(self, title: str, summary: str, folder: str, address: str) -> Markup:
        """`folder` leads to the image's. If it is relative, only some networks will follow it."""
        graph = {
            "type": "website",
            "site_name": self.credit,
            "title": title,
            "description": summary,
            "url": address,
            "image": f"{folder}{IMAGE}?v={self.version}",
            "image:width": _WIDTH,
            "image:height": _HEIGHT,
            "image:alt": self.words,
        }
        lines = [
            f'<meta property="og:{key}" content="{html.escape(str(value))}">\n'
            for key, value in graph.items()
            if value
        ]
        card = "summary_large_image" if address else "summary"
        return Markup(f'{"".join(lines)}<meta name="twitter:card" content="{card}">\n')


def remembered(key: str, front: bytes) -> str:
    """What the front page of an earlier publish has in one of its tags."""
    found = re.search(
        f'<meta property="og:{key}" content="([^"]*)">', front.decode(errors="replace")
    )
    return html.unescape(found[1]) if found else ""


def site_address(given: str | None, front: bytes) -> str:
    """The site's own address, ending in a slash: as given, or as its front page has it, or none."""
    if given is None:
        return remembered("url", front)
    if not (address := given.strip()):
        return ""
    if not _is_plain(address):
        raise FormbookError(
            "--url is the public address of the site's folder, like https://example.org/forecasts, "
            "with no password, ? or #."
        )
    return quote(address.removesuffix("/index.html").rstrip("/"), ":/%[]~+,=@") + "/"


def _is_plain(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    public = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
    return bool(public) and not re.search(r"[?#\s]", address)


def _card(page: Page, chart: Chart | None, stamp: str) -> str:
    """The headline on the left, and any chart on the right."""
    room = (470 if chart else _WIDTH - 2 * _MARGIN) - 10
    headline, y = page.headline or page.lede, _MARGIN
    parts = [tag("rect", width=_WIDTH, height=12, fill=svg.HOME)]
    for words, sizes, height, fill in (
        (page.title, (30, 24, 18), 90, svg.HOME),
        (headline, (60, 52, 44, 36, 28, 20), 340, svg.INK),
    ):
        size, lines = _fitted(words, sizes, room, height)
        parts += _lines(lines, y, size, fill=fill, font_weight=700)
        y += round(1.15 * size * len(lines)) + 20
    size, lines = _fitted(stamp, (22, 18, 14), _WIDTH - 2 * _MARGIN, 30)
    parts += _lines(lines, _HEIGHT - _MARGIN - 4, size, fill=svg.SOFT)
    if chart:
        parts.append(_picture(chart))
    paper = tag("rect", width=_WIDTH, height=_HEIGHT, fill=svg.PAPER)
    return tag("svg", paper, *parts, xmlns=svg.NAMESPACE, width=_WIDTH, height=_HEIGHT)


def _fitted(words: str, sizes: tuple[int, ...], width: int, height: int) -> tuple[int, list[str]]:
    """The largest of the sizes at which the words fit a box, and their lines."""
    tries = [(size, svg.wrapped(words, width / (0.5 * size))) for size in sizes]
    return next(((s, lines) for s, lines in tries if 1.15 * s * len(lines) <= height), tries[-1])


def _lines(lines: list[str], top: int, size: int, **style: object) -> Iterator[Markup]:
    for k, words in enumerate(lines):
        yield tag("text", words, x=_MARGIN, y=top + size * (1 + 1.15 * k), font_size=size, **style)


def _picture(chart: Chart) -> Markup:
    """Drawn narrow and then enlarged, so that its labels can be read in a thumbnail."""
    width = max(chart.narrowest, chart.left + chart.right + 170, 340)
    inner = width - chart.left - chart.right
    plot = tag(
        "svg", chart.plot, x=chart.left, width=inner, height=chart.height, overflow="visible"
    )
    place = {"x": 560, "y": _MARGIN + 44, "width": _WIDTH - _MARGIN - 560, "height": 450}
    title = svg.clipped(chart.title, 52)
    return tag(
        "g",
        tag("text", title, x=_WIDTH - _MARGIN, y=_MARGIN + 28, font_size=22, text_anchor="end"),
        tag("svg", plot, **place, viewBox=f"0 0 {width} {chart.height}", overflow="visible"),
        fill=svg.INK,
    )
