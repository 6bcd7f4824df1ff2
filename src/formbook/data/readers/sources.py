"""Read a CSV file, a workbook, a JSON document or a frame as a `Sheet`."""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import polars as pl

from formbook.data.readers.files import decode, is_workbook, read_bytes, unopenable
from formbook.data.readers.json_text import parse_json
from formbook.data.readers.limits import MAX_TEXT, check_shape, excess_of_lines
from formbook.data.readers.sheet import Header, Sheet, WrongFile
from formbook.errors import FormbookError, log


class PandasFrame(Protocol):
    """As much of a pandas frame as the readers need."""

    @property
    def index(self) -> Any: ...
    def reset_index(self) -> Any: ...
    def to_csv(self, *, index: bool) -> str: ...


Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | PandasFrame
Record: TypeAlias = Mapping[str, Any]
Table = TypeVar("Table")

_START = 100_000  # characters
_HEADER_DEPTH = 50
_RESHAPED = 4  # rows
_SEPARATORS = ",;\t|"
_JSON_OPENING = re.compile(r"\s*(\{|\[\s*[\[{\]])")


def several(sources: Source | Sequence[Source]) -> Sequence[Source]:
    return sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]


def name_of(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the data frame"


def read_each(
    files: Iterable[Path], read: Callable[[Path], Table]
) -> tuple[list[Table], list[str]]:
    """What a folder's files hold, and the names of the files that hold something else."""
    tables, others = [], []
    for file in files:
        try:
            tables.append(read(file))
        except WrongFile:
            others.append(file.name)
    return tables, others


def read_sheet(
    source: Source,
    is_header: Callable[[Header], bool],
    wanted: str,
    *,
    records: Callable[[Any], Sequence[Record]] = list,
    encoding: str | None = None,
    lines: Callable[[str], pl.DataFrame | None] = lambda _: None,
    reshape: Callable[[Sheet], Sheet | None] | None = None,
) -> Sheet:
    """Read the table under the first row that `is_header` accepts.

    `wanted` is a sentence on the columns needed, for the message when no row is accepted.
    `records` turns a JSON document into flat records; by default it must be a list of them.
    `encoding` is that of a text file, in place of the one detected.
    Where no row is accepted, `lines` may turn the text into row numbers and cells, or `reshape`
    may turn the table under one of the first rows into the sheet that is wanted.
    """
    name = name_of(source)
    seen: list[_Candidate] = []
    for each in _candidates(source, name, records, encoding, lines):
        if is_header(each.header):
            table = _sheet(name, each.header, each.read_rows())
            above = (str(row.header) for row in seen if row.page == each.page)
            titles = [*dict.fromkeys(filter(None, [each.page, *above]))]
            table.headings |= dict(enumerate(titles, -len(titles)))
            return _chosen(table, each.page)
        seen.append(each)
    for each in islice((each for each in seen if _width(each.header) >= 3), _RESHAPED):
        rows = _rows_if_readable(each) if reshape else None
        if reshape and rows is not None and (sheet := reshape(_sheet(name, each.header, rows))):
            return _chosen(sheet, each.page)
    widest = max((each.header for each in seen), key=_width, default="")
    found = f" Found: {widest}." if str(widest) else ""
    raise WrongFile(f"{name}: the header row was not recognised.{found} {wanted}")


class _Candidate(NamedTuple):
    """A row that may be the header, and the means to read the numbered rows below it."""

    header: Header
    read_rows: Callable[[], pl.DataFrame]
    page: str | None = None  # in a workbook that has several


def _width(header: Header) -> int:
    return sum(map(bool, header.keys))


def _rows_if_readable(candidate: _Candidate) -> pl.DataFrame | None:
    try:
        return candidate.read_rows()
    except FormbookError:
        return None


def _chosen(sheet: Sheet, page: str | None) -> Sheet:
    if page:
        log.warning('%s: read only the sheet "%s".', sheet.name, page)
    return sheet


def _candidates(
    source: Source,
    name: str,
    records: Callable[[Any], Sequence[Record]],
    encoding: str | None,
    lines: Callable[[str], pl.DataFrame | None],
) -> Iterable[_Candidate]:
    if isinstance(source, pl.DataFrame):
        return _in_frame(source)
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "to_csv"):
            raise FormbookError(f"Give a path or a data frame, not {type(source).__name__}.")
        frame = source.reset_index() if any(source.index.names) else source
        return _in_text(name, frame.to_csv(index=False), first_line=0)
    data = read_bytes(name)
    if is_workbook(data):
        return _in_workbook(name, data)
    text = decode(name, data, encoding)
    if _JSON_OPENING.match(text):
        return _in_frame(_json_frame(name, text, records))
    return chain(_in_text(name, text, first_line=1), _in_lines(name, text, lines))


def _in_lines(
    name: str, text: str, lines: Callable[[str], pl.DataFrame | None]
) -> Iterator[_Candidate]:
    if excess := excess_of_lines(text):  # its start shows whether it is such a list at all
        if lines("\n".join(line[:MAX_TEXT] for line in text[:_START].split("\n"))) is not None:
            raise FormbookError(f"{name}: {excess}")
    elif (rows := lines(text)) is not None:
        yield _Candidate(Header(rows.columns[1:]), rows.clone)


def _in_frame(frame: pl.DataFrame) -> Iterator[_Candidate]:
    flat = frame.select(~pl.selectors.nested() & ~pl.selectors.object() & ~pl.selectors.binary())
    cells = flat.select(~pl.selectors.duration()).cast(pl.String)
    yield _Candidate(Header(cells.columns), lambda: _numbered(cells, 1))


def _in_text(name: str, text: str, first_line: int) -> Iterator[_Candidate]:
    rows = text[:_START].split("\n")
    for i, row in enumerate(rows[:_HEADER_DEPTH]):
        likeliest, *others = sorted(_SEPARATORS, key=row.count, reverse=True)
        for separator in (likeliest, *(each for each in others if each in row or '"' in row)):
            # A quoted title may hold line breaks, so the header can take several lines.
            lines = (line + "\n" for line in rows[i : i + _HEADER_DEPTH])
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            check_shape(name, 1, len(titles := next(reader)))
            header = Header(titles)
            start = sum(len(line) + 1 for line in rows[: i + reader.line_num])
            read = partial(_split, name, text, start, separator, header, first_line + i + 1)
            yield _Candidate(header, read)


def _split(
    name: str, text: str, start: int, separator: str, header: Header, first_line: int
) -> pl.DataFrame:
    check_shape(name, text.count("\n", start), len(header.titles))
    # An empty first row sets the width: one cell more than the header, to show overruns.
    body = separator * len(header.titles) + "\n" + text[start:]
    if '"' in body and (f'{separator} "' in body or '" ' in body):
        body = re.sub(rf'(?<=[{separator}]) +(?=")|(?<=") +(?=[{separator}\n]|$)', "", body)
    try:
        cells = pl.read_csv(
            body.encode(),
            has_header=False,
            separator=separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        rows = enumerate(body.split("\n")[1:], first_line)
        place = next((f", row {line}" for line, row in rows if row.count('"') % 2), "")
        raise FormbookError(
            f'{name}{place}: a quotation mark (") is out of place. Close it or remove it.'
        ) from None
    return _numbered(cells.slice(1), first_line)


def _in_workbook(name: str, data: bytes) -> Iterator[_Candidate]:
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            page = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            cells = pl.DataFrame(page)
            for line, row in enumerate(cells.head(_HEADER_DEPTH).rows(), 1):
                read = partial(_numbered, cells.slice(line), line + 1)
                yield _Candidate(Header(row), read, title if len(book.sheet_names) > 1 else None)
    except fastexcel.FastExcelError:
        raise unopenable(name) from None


def _json_frame(name: str, text: str, records: Callable[[Any], Sequence[Record]]) -> pl.DataFrame:
    document = parse_json(name, text)
    try:
        rows = records(document)
        titles = dict.fromkeys(title for row in rows for title in row.keys())  # noqa: SIM118
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise WrongFile(f"{name}: this JSON is not in a layout that Formbook knows.") from None
    check_shape(name, len(rows), len(titles))
    texts = {t: [_scalar(row.get(t)) for row in rows] for t in titles}
    return pl.DataFrame(texts, schema=dict.fromkeys(texts, pl.String))


def _scalar(value: object) -> str | None:
    return None if value is None else str(value)


def _numbered(cells: pl.DataFrame, first_line: int) -> pl.DataFrame:
    """The cells after a column of row numbers, under a name that no title has."""
    return cells.with_row_index("\0line", first_line)


def _sheet(name: str, header: Header, rows: pl.DataFrame) -> Sheet:
    """Drop empty rows, comments and repeats of the header."""
    lead = next((i for i, key in enumerate(header.keys) if key), 0)
    lines, *cells = rows.get_columns()
    first = (distinct := cells[lead].unique()).fill_null("").str.strip_chars(" \t\ufeff\xa0")
    doubtful = distinct.filter(first.is_in(["", header.titles[lead]]) | first.str.contains("^[#`]"))
    suspects = []
    if len(doubtful):
        suspects = rows.filter(cells[lead].is_in(doubtful.implode(), nulls_equal=True)).rows()
    sheet = Sheet(name, header, pl.DataFrame(cells), lines.cast(pl.Int32))
    idle = {line: row[lead] or "" for line, *row in suspects if _is_idle(row, header)}
    return sheet.without_headings(idle)


def _is_idle(cells: Sequence[str | None], header: Header) -> bool:
    filled = [cell.strip() for cell in cells if cell and not cell.isspace()]
    if not filled or filled[0].startswith(("# ", "```")):
        return True
    return Header(cells[: len(header.keys)]).keys == header.keys
