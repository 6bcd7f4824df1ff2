"""A chart, and the SVG elements that it is made of.

Widths are shares of the plot and heights are pixels, so a chart fills any column while its text
keeps one size. Colours are written out, for drawing programs; a dark page restyles them by value.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from textwrap import wrap
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from formbook.data.output_files import write_file
from formbook.errors import FormbookError

INK, SOFT, RULE, PAPER = "#121c2b", "#566173", "#dde2e8", "#ffffff"
HEAT, HOME, DRAW, AWAY = "#3cc4a5", "#0b7a66", "#c3c9cf", "#c2530f"
RISK = "#f29a62"
SERIES = (HOME, AWAY, "#2b62c9", "#9d3fae", "#8a6d00", "#c72c52")
DARK = {
    INK: "#edf1f6",
    SOFT: "#a4b0c0",
    RULE: "#2a3545",
    PAPER: "#0f1620",
    HEAT: "#0f7562",
    RISK: "#9c4512",
    DRAW: "#566274",
    **dict(
        zip(SERIES, ("#3fcfb0", "#f59a56", "#7aa7ff", "#d68be3", "#dcc04f", "#ff7f9c"), strict=True)
    ),
}

NAMESPACE = "http://www.w3.org/2000/svg"
FONT = "Inter, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
LETTER = 6.7  # pixels: a generous mean width at the charts' type size
LEAST_PLOT = 80

_PAD = 20
_ONE_LINE = 22  # letters
_HOLE = "<g/>"
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element. All that is not already `Markup` is escaped, and None is left out."""
    written = "".join([_attribute(*pair) for pair in attributes.items()])
    inside = "".join(map(_written, children))
    return Markup(f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>")


@lru_cache(4096, typed=True)
def _attribute(key: str, value: object) -> str:
    return "" if value is None else f' {key.replace("_", "-")}="{_written(value)}"'


def _written(value: object) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, int | float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return escape(_NOT_XML.sub(" ", str(value)))


def across(share: float) -> str:
    return f"{100 * share:.4g}%"


@lru_cache(8192)
def text(
    words: str, x: float, y: float, anchor: str | None = None, fill: str = INK, **more: object
) -> Markup:
    """Words centred on the height `y`."""
    return tag("text", words, x=across(x), y=y + 4, text_anchor=anchor, fill=fill, **more)


@lru_cache(4096)
def line(x1: float, y1: float, x2: float, y2: float, stroke: str = RULE, **more: object) -> Markup:
    return tag("line", x1=across(x1), y1=y1, x2=across(x2), y2=y2, stroke=stroke, **more)


@lru_cache(8192)
def box(x1: float, x2: float, y: float, height: float, fill: str, **more: object) -> Markup:
    x, width = across(min(x1, x2)), across(abs(x2 - x1))
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, **more)


def dot(x: float, y: float, fill: str, r: float = 3.5) -> Markup:
    return tag("circle", cx=across(x), cy=y, r=r, fill=fill)


@lru_cache(4096)
def breadth(words: str) -> float:
    """In ordinary letters. Capitals and other alphabets are wider, and ideographs nearly double."""
    return sum(
        1.8 if east_asian_width(c) in "WF" else 1 + 0.25 * c.isupper() + 0.15 * (c > "\u036f")
        for c in words
    )


def clipped(title: str, letters: int) -> str:
    if breadth(title) <= letters:
        return title
    kept = max(k for k in range(letters) if breadth(title[:k]) < letters - 1)
    return title[:kept].rstrip() + "…"


@lru_cache(4096)
def _lines(name: str) -> tuple[str, ...]:
    """A long name is broken once, at the space or hyphen nearest to its middle."""
    breaks = [found.end() for found in re.finditer("[ -]", name)]
    if breadth(name) <= _ONE_LINE or not breaks:
        return (name,)
    at = min(breaks, key=lambda k: abs(2 * k - len(name)))
    return name[:at].rstrip(), name[at:]


@lru_cache(4096)
def label(
    name: str, x: float, y: float, anchor: str | None = None, fill: str = INK, **more: object
) -> Markup:
    """As `text`, for a name, which is never cut short."""
    first, *rest = _lines(name)
    if not rest:
        return text(first, x, y, anchor, fill, **more)
    more["font_size"] = 11
    return text(first, x, y - 5, anchor, fill, **more) + text(
        rest[0], x, y + 5, anchor, fill, **more
    )


def room(labels: Iterable[str]) -> int:
    """The margin that these labels need."""
    lines = (line for name in labels for line in _lines(name))
    return round(LETTER * max(map(breadth, lines), default=0)) + 12


@lru_cache(256)
def wrapped(words: str, letters: float) -> list[str]:
    """A line may hold all of the wide letters, so the width falls until every line fits."""
    tries = (wrap(words, width) for width in range(int(letters), 0, -2))
    return next(lines for lines in tries if all(breadth(each) <= letters for each in lines))


@dataclass(frozen=True, repr=False)
class Chart:
    name: str
    title: str
    note: str  # how to read it
    summary: str  # what it shows, for those who cannot see it
    marks: list[Markup]
    height: int
    left: int = 0  # margins, into which labels reach
    right: int = 0
    narrowest: int = 0
    stamp: str = ""  # the date and the credit

    def __repr__(self) -> str:
        return f"<Chart {self.name}: {self.title}>"

    @cached_property
    def plot(self) -> Markup:
        return Markup(f'<g font-size="12">{"".join(self.marks)}</g>')

    @property
    def least_width(self) -> int:
        return max(self.narrowest, self.left + self.right + LEAST_PLOT)

    @cached_property
    def frame(self) -> Markup:
        """A whole image, with the title, the date and the credit, around a hole for the plot."""
        width = max(640, self.least_width + 2 * _PAD)
        letters = (width - 2 * _PAD) / 6.1
        heads = [(each, 17, INK, 700) for each in wrapped(self.title, letters / 1.5)]
        heads += [(each, 12, SOFT, 400) for each in wrapped(self.note, letters)]
        parts, y = [], _PAD - 6
        for words, size, fill, weight in heads:
            y += size + 5
            parts.append(
                tag("text", words, x=_PAD, y=y, font_size=size, fill=fill, font_weight=weight)
            )
        inner = width - 2 * _PAD - self.left - self.right
        place = {"x": _PAD + self.left, "y": y + 16, "width": inner, "height": self.height}
        parts.append(tag("svg", Markup(_HOLE), **place, overflow="visible"))
        y += self.height + 27
        for words in wrapped(self.stamp, letters):
            y += 15
            parts.append(tag("text", words, x=_PAD, y=y, font_size=11, fill=SOFT))
        return tag(
            "svg",
            tag("title", f"{self.title}. {self.summary}"),
            tag("rect", width="100%", height="100%", fill=PAPER),
            *parts,
            xmlns=NAMESPACE,
            width=width,
            height=y + 14,
            viewBox=f"0 0 {width} {y + 14}",
            font_family=FONT,
            role="img",
        )

    def svg(self) -> str:
        return str(self.frame).replace(_HOLE, self.plot)

    def png(self) -> bytes:
        """At twice the size, for sharp screens."""
        from formbook.site.charts import images

        return images.png(self.svg(), zoom=2)

    def save(self, path: str | PathLike[str]) -> Path:
        """As SVG or PNG, by the ending of the name."""
        if (kind := Path(path).suffix.lower()) not in (".svg", ".png"):
            raise FormbookError(f"{path}: end a chart's name with .svg or .png.")
        write_file(path, self.png() if kind == ".png" else self.svg().encode())
        return Path(path)

    def _repr_svg_(self) -> str:
        return self.svg()
