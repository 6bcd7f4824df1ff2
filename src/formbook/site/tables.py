"""A table, written once as HTML cells and once as CSV."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import polars as pl
from markupsafe import Markup, escape

from formbook.site.figures import DASH, Json, day, percent, signed
from formbook.site.names import Names, flag_of, flagged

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
    flag: str = ""  # the key of the nation whose flag goes before it. A team's name needs none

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

    def markup(self, root: str, names: Names) -> Iterator[Markup]:
        """The cells of each row. `root` leads from the page to the competition's folder."""
        named = next((column.key for column in self.columns if column.style == "name"), "")
        for row in self.rows:
            proved = self.settled.get(row.get(named, ""), ())
            cells = (
                self._name(c, row, root, names)
                if c.style == "name"
                else self._cell(c, row, c.key in proved)
                for c in self.columns
            )
            yield Markup("".join(cells))

    def frame(self) -> pl.DataFrame:
        columns = {c.key: [row.get(c.key) for row in self.rows] for c in self.columns}
        return pl.DataFrame(columns, strict=False)

    def _name(self, column: Column, row: Json, root: str, names: Names) -> str:
        name = str(row.get(column.key) or "")
        text, flag = escape(names(name)), names.attribute(name)
        flag = flagged(flag_of(row.get(column.flag))) if column.flag else flag
        if link := self.links.get(name):
            text = Markup(f'<a href="{escape(root + link)}">{text}</a>')
        return f'<th scope="row" class="{column.classes}"{flag}>{text}</th>'

    def _cell(self, column: Column, row: Json, proved: bool) -> str:
        value = row.get(column.key)
        text = "" if value is None else escape(column.written(value))
        attributes = f' class="{column.classes}"' if column.classes else ""
        if column.flag and value:
            attributes += str(flagged(flag_of(row.get(column.flag))))
        if self.sortable and isinstance(value, int | float):
            attributes += f' data-value="{value:.6g}"'
        if column.style == "chance" and value:
            attributes += f' style="--p:{_PROVED if proved else value:.2f}"'
        if proved and value is not None:
            symbol, word = ("✓", "yes") if value else (DASH, "no")
            text = Markup(f'<span role="img" aria-label="{word}">{symbol}</span>')
        return f"<td{attributes}>{text}</td>"
