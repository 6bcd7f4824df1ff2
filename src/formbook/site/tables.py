"""A table, and its cells as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from markupsafe import Markup, escape

from formbook.site.figures import DASH, Json, day, percent, signed
from formbook.site.names import Names, flag_of, flagged

Style = Literal[
    "name",
    "text",
    "prose",
    "date",
    "span",
    "place",
    "number",
    "signed",
    "chance",
    "per cent",
    "points",
    "change",
]

_PROVED = 0.15  # the shade of a tick, which should not outshine what is still open
_SHADED = 0.005
_WORDS = ("name", "text", "prose")
YES, NO = (
    Markup(f'<span role="img" aria-label="{word}">{symbol}</span>')
    for word, symbol in (("yes", "✓"), ("no", DASH))
)


class Column(NamedTuple):
    key: str
    title: str
    style: Style = "number"  # a chance is shaded, and the last two are in percentage points
    digits: int = 0
    short: str = ""  # the title on a narrow screen
    minor: bool = False  # hidden on a narrow screen
    tone: Literal["", "lead", "risk"] = ""
    flag: str = ""  # the key of the nation whose flag goes before it. A team's name needs none
    under: str = ""  # the key of a remark that goes under it
    shown: str = ""  # the key of the value on the page, if that is not the one in the file

    @property
    def classes(self) -> str:
        kind = self.style if self.style in (*_WORDS, "chance", "place") else ""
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
    csv: bool = True  # whether it has a file of its own
    marks: Mapping[str, str] = field(default_factory=dict)  # classes of site.css for rows, by name

    def markup(self, root: str, names: Names) -> Markup:
        """The rows. `root` leads from the page to the competition's folder."""
        named = next((column.key for column in self.columns if column.style == "name"), "")
        classes = [f' class="{c.classes}"' if c.classes else "" for c in self.columns]
        lines = []
        for row in self.rows:
            name = row.get(named, "")
            proved, mark = row.get("proved") or self.settled.get(name, ()), self.marks.get(name)
            lines.append(f'<tr class="{mark}">' if mark else "<tr>")
            lines += (
                self._words(column, row, attributes, root, names)
                if column.style in _WORDS
                else self._figure(column, row, attributes, column.key in proved)
                for column, attributes in zip(self.columns, classes, strict=True)
            )
            lines.append("</tr>\n")
        return Markup("".join(lines))

    def top(self, most: int) -> "Table":
        """Its first rows, where it is shown whole elsewhere."""
        rows = self.rows[:most]
        return replace(self, name=f"{self.name}-top", rows=rows, sortable=False, csv=False)

    def marking(self, name: str) -> "Table":
        """With one row picked out."""
        return replace(self, marks={**self.marks, name: f"{self.marks.get(name, '')} own".strip()})

    def _words(self, column: Column, row: Json, attributes: str, root: str, names: Names) -> str:
        value = "" if row.get(column.key) is None else str(row[column.key])
        is_name = column.style == "name"
        text = str(escape(names(value) if is_name else value))
        if link := self.links.get(value):
            text = f'<a href="{escape(root + link)}">{text}</a>'
        if column.under and row.get(column.under):
            text += f" <small>{escape(row[column.under])}</small>"
        if column.flag and value:
            attributes += str(flagged(flag_of(row.get(column.flag))))
        elif is_name:
            attributes += str(names.attribute(value))
        if is_name:
            return f'<th scope="row"{attributes}>{text}</th>'
        return f"<td{attributes}>{text}</td>"

    def _figure(self, column: Column, row: Json, attributes: str, proved: bool) -> str:
        if (value := row.get(column.shown or column.key)) is None:
            return f"<td{attributes}></td>"
        if self.sortable and isinstance(value, int | float):
            attributes += f' data-value="{value:.6g}"'
        if column.style == "change" and round(100 * value, column.digits):
            attributes += f' data-way="{"up" if value > 0 else "down"}"'
        if column.style == "chance" and value >= _SHADED:
            attributes += f' style="--p:{_PROVED if proved else value:.2f}"'
        text = (YES if value else NO) if proved else escape(column.written(value))
        return f"<td{attributes}>{text}</td>"
