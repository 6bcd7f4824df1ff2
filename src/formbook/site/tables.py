"""A table, written once as HTML cells and once as CSV."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import polars as pl
from markupsafe import Markup, escape

from formbook.site.figures import DASH, Json, day, percent, signed

Style = Literal[
    "name",
    "text",
    "prose",
    "date",
    "span",
    "number",
    "signed",
    "chance",
    "per cent",
    "points",
    "change",
]

_PROVED = 0.15  # the shade of a tick, which should not outshine what is still open


class Column(NamedTuple):
    key: str
    title: str
    style: Style = "number"  # a chance is shaded, and the last two are in percentage points
    digits: int = 0
    short: str = ""  # the title on a narrow screen
    minor: bool = False  # hidden on a narrow screen
    tone: Literal["", "lead", "risk"] = ""

    @property
    def classes(self) -> str:
        kind = self.style if self.style in ("name", "text", "prose", "chance") else ""
        kind = "text" if self.style == "date" else kind
        return " ".join(filter(None, (kind, "minor" * self.minor, self.tone)))

    def written(self, value: Any) -> str:
        match self.style:
            case "chance" | "per cent":
                return percent(value, self.digits)
            case "change" | "signed":
                return signed(value * (100 if self.style == "change" else 1), self.digits)
            case "points":
                return f"{100 * value:.{self.digits}f}"
            case "number":
                return f"{value:,.{self.digits}f}"
        return day(value) if self.style == "date" else str(value)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Json]
    note: str = ""
    links: Mapping[str, str] = field(default_factory=dict)  # by the text of a name
    settled: Mapping[str, Sequence[str]] = field(default_factory=dict)  # proved columns, by name
    sortable: bool = False
    captioned: bool = False  # the title is shown, and not only read out

    def markup(self, root: str) -> Iterator[Markup]:
        """The cells of each row. `root` leads from the page to the competition's folder."""
        named = next((column.key for column in self.columns if column.style == "name"), "")
        for row in self.rows:
            proved = self.settled.get(row.get(named, ""), ())
            cells = (self._cell(c, row.get(c.key), c.key in proved, root) for c in self.columns)
            yield Markup("".join(cells))

    def frame(self) -> pl.DataFrame:
        columns = {c.key: [row.get(c.key) for row in self.rows] for c in self.columns}
        return pl.DataFrame(columns, strict=False)

    def _cell(self, column: Column, value: Any, proved: bool, root: str) -> str:
        text = "" if value is None else escape(column.written(value))
        attributes = f' class="{column.classes}"' if column.classes else ""
        if column.style == "name":
            if link := self.links.get(value):
                text = Markup('<a href="{}">{}</a>').format(root + link, text)
            return f'<th scope="row"{attributes}>{text}</th>'
        if self.sortable and isinstance(value, int | float):
            attributes += f' data-value="{value:.6g}"'
        if column.style == "chance" and value:
            attributes += f' style="--p:{_PROVED if proved else value:.2f}"'
        if proved and value is not None:
            symbol, word = ("✓", "yes") if value else (DASH, "no")
            text = Markup(f'<span role="img" aria-label="{word}">{symbol}</span>')
        return f"<td{attributes}>{text}</td>"
