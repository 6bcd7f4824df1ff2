"""A table of text cells under a header, and the faults met while parsing them."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import polars as pl

from formbook.data.matches import place
from formbook.data.readers.cells import BLANKS, Number, tidy
from formbook.data.readers.limits import MAX_TEXT, TOO_LONG
from formbook.errors import FormbookError, excerpt, some_of

_TEXT = pl.String()
_OVERRUN = (
    "there are more cells than headers. "
    "Add the missing header, or quote the text that holds a separator."
)


class WrongFile(FormbookError):
    """The source does not hold the kind of table that was asked for."""


@lru_cache(maxsize=4096)
def header_key(title: str) -> str:
    """What `Home Team`, `home_team` and `HomeTeam` have in common."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", tidy(title).casefold())))


class Header:
    """A row of column titles, looked up regardless of case, accents, spaces and punctuation."""

    def __init__(self, titles: Iterable[str | None]) -> None:
        self.titles = [tidy(title or "") for title in titles]
        self.keys = [header_key(title) for title in self.titles]
        self._keys = {*self.keys}

    def __contains__(self, title: str) -> bool:
        return header_key(title) in self._keys

    def __str__(self) -> str:
        return excerpt(", ".join(filter(None, self.titles)), 200)

    def has(self, *titles: str) -> bool:
        """Whether the header has all of these titles."""
        return all(title in self for title in titles)

    def find(self, *titles: str) -> str | None:
        """The first of these titles that the header has."""
        return next((title for title in titles if title in self), None)

    def find_sole(self, *titles: str) -> str | None:
        """The first of these titles that heads just one column."""
        return next((title for title in titles if self.keys.count(header_key(title)) == 1), None)

    def with_repeats_numbered(self) -> "Header":
        """The header with `xG, xG` as `xG, xG.1`, which is how pandas reads it."""
        repeats = (self.keys[:i].count(key) for i, key in enumerate(self.keys))
        return Header(f"{t}.{n}" if n else t for t, n in zip(self.titles, repeats, strict=True))


@dataclass
class Sheet:
    """The rows below a header, as text. Parsing notes the faulty rows and carries on."""

    name: str
    header: Header
    cells: pl.DataFrame  # one text column a title, in order; any further one is an overrun
    lines: pl.Series  # each row's number in the source
    faults: dict[int, str] = field(default_factory=dict)  # the first one of each line
    headings: dict[int, str] = field(default_factory=dict)  # titles and subheadings, by line

    def __post_init__(self) -> None:
        # A file's name may hold bytes that are no text, which a table cannot keep.
        self.name = self.name.encode(errors="replace").decode()

    def column(self, title: str) -> pl.Series:
        """A column as it was written, named by its title in the source."""
        first, *others = (i for i, key in enumerate(self.header.keys) if key == header_key(title))
        cells = self.cells.to_series(first)
        if not all(self.cells.to_series(other).equals(cells) for other in others):
            raise FormbookError(
                f'{self.name}: two columns are headed "{self.header.titles[first]}". '
                "Rename or remove one."
            )
        return cells.alias(self.header.titles[first])

    def text(self, title: str) -> pl.Series:
        """A column's trimmed text, null where it is blank."""
        return self.parse(title, str)

    def parse(
        self,
        title: str | pl.Series,
        parser: Callable[[str], Any],
        kind: pl.DataType = _TEXT,
        *,
        lenient: bool = False,
    ) -> pl.Series:
        """A column's values, null where it is blank. The parser sees each distinct text once.

        A cell that the parser refuses with a ValueError is null, and a fault unless `lenient`.
        """
        cells = self.column(title) if isinstance(title, str) else title
        if isinstance(parser, Number) and (numbers := parser.in_bulk(cells)) is not None:
            return numbers.cast(kind)
        distinct = cells.unique().drop_nulls()
        values, complaints = [], {}
        for cell in distinct.to_list():
            text = tidy(cell[: MAX_TEXT + 1])
            try:
                if len(cell) > MAX_TEXT:
                    raise ValueError(TOO_LONG)
                values.append(None if text.casefold() in BLANKS else parser(text))
            except ValueError as mend:
                values.append(None)
                complaints[cell] = f'{cells.name} "{excerpt(text)}" {mend}'
        if complaints and not lenient:
            self.note(cells.replace_strict(complaints, default=None))
        parsed = pl.Series(values, dtype=kind)
        if parsed.is_empty():
            return parsed.extend_constant(None, len(cells))
        if kind == pl.String and parsed.equals(distinct):
            return cells
        return cells.replace_strict(distinct, parsed, default=None, return_dtype=kind)

    def optional(
        self, titles: Iterable[str], parser: Callable[[str], Any] = str, kind: pl.DataType = _TEXT
    ) -> pl.Series:
        """The values under the first of these titles that the header has, or else nulls."""
        title = self.header.find(*titles)
        return self.parse(title, parser, kind) if title else self.constant(None, kind)

    def constant(self, value: str | None, kind: pl.DataType = _TEXT) -> pl.Series:
        """A column with the same value in every row."""
        return pl.repeat(value, len(self.lines), dtype=kind, eager=True)

    def note_lines(self, lines: Iterable[int], message: str) -> None:
        """Record one message against some lines."""
        for line in lines:
            self.faults.setdefault(line, message)

    def note_rows(self, rows: pl.DataFrame, template: str) -> None:
        """Record a message against each row's `line`, filled in from the row's columns."""
        for row in rows.iter_rows(named=True):
            self.faults.setdefault(row["line"], template.format_map(row))

    def note(self, faults: pl.Series) -> None:
        """Record a message against each row that has one."""
        for line, fault in zip(
            self.lines.filter(faults.is_not_null()), faults.drop_nulls(), strict=True
        ):
            self.faults.setdefault(line, fault)

    def note_where(self, table: pl.DataFrame, faulty: pl.Expr, message: str) -> None:
        """Record one message against some rows of a table that was parsed from this sheet."""
        self.note(table.select(pl.when(faulty).then(pl.lit(message))).to_series())

    def note_overruns(self) -> None:
        """Record the rows that run past the header, as their cells may have slipped."""
        for extra in self.cells.get_columns()[len(self.header.titles) :]:
            if extra.count():
                self.note_lines(self.lines.filter(extra.str.strip_chars() != ""), _OVERRUN)

    def with_columns(self, columns: Mapping[str, pl.Series]) -> "Sheet":
        """The sheet with some more columns of text, under new titles."""
        cells = pl.DataFrame(dict(columns)).hstack(self.cells)
        return replace(self, header=Header([*columns, *self.header.titles]), cells=cells)

    def without(self, lines: Collection[int]) -> "Sheet":
        """The sheet less some of its rows."""
        if not lines:
            return self
        kept = ~self.lines.is_in(lines)
        return replace(self, cells=self.cells.filter(kept), lines=self.lines.filter(kept))

    def without_headings(self, headings: Mapping[int, str]) -> "Sheet":
        """The sheet less some rows that hold only these words."""
        return replace(self.without(list(headings)), headings={**self.headings, **headings})

    def first_fault(self) -> str:
        """The earliest fault with its place, and where the next ones are."""
        first, *rest = sorted(self.faults)
        also = f" Also faulty: row{'s' * (len(rest) > 1)} {some_of(rest)}." if rest else ""
        return f"{place({'source': self.name, 'line': first})}: {self.faults[first]}{also}"

    def refuse_faults(self) -> None:
        if self.faults:
            raise FormbookError(self.first_fault())
