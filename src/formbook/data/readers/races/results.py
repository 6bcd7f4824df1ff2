"""From files of race results to the canonical race table."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from formbook.data.readers.files import decode, files_in, read_bytes
from formbook.data.readers.matches.documents import match_records
from formbook.data.readers.matches.layouts import lists_matches
from formbook.data.readers.races import race_cells
from formbook.data.readers.races.documents import athlete_records, ergast_table, ibu_page_rows
from formbook.data.readers.races.fis_pages import MAX_PAGE, is_page, page_rows
from formbook.data.readers.races.headers import names_athletes, names_sides
from formbook.data.readers.races.layouts import race_layout, renamed
from formbook.data.readers.races.tables import Hints, race_table
from formbook.data.readers.sheet import Header, Sheet, WrongFile
from formbook.data.readers.sources import Source, read_each, read_sheet, several
from formbook.data.spellings import fold
from formbook.errors import FormbookError, log, some_of

_WANTED = (
    "Race results need the columns date, athlete and place; "
    "name other headers with --columns athlete=HEADER,place=HEADER."
)


def read_races(
    sources: Source | Sequence[Source], hints: Hints | None = None
) -> list[pl.DataFrame]:
    """One canonical table for each file, frame, or file of results in a folder.

    A list of venues among them gives its elevations to the races that state none.
    """
    tables, hints = [], hints or Hints()
    for source in several(sources):
        inside = files_in(source)
        tables += [_read(source, hints)] if inside is None else _read_folder(source, inside, hints)
    races = [table for table in tables if "athlete" in table]
    if len(races) == len(tables):
        return races
    if not races:
        raise WrongFile("A list of venues only adds elevations to results. Give those with it.")
    venues = pl.concat(table for table in tables if "athlete" not in table).drop_nulls()
    heights = {fold(venue): metres for venue, metres in venues.rows()}
    height = pl.col("venue").map_elements(lambda venue: heights.get(fold(venue)), pl.Float64)
    return [table.with_columns(pl.col("elevation").fill_null(height)) for table in races]


def holds_races(
    sources: Source | Sequence[Source],
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> bool:
    """Whether the first of these files, or any file in the first folder, holds race results."""
    if several(sources) and {"athlete", "place"} & {*(columns or ())}:
        return True
    for source in several(sources)[:1]:
        inside = files_in(source)
        if inside is None and isinstance(source, str | os.PathLike) and Path(source).is_fifo():
            return False  # a pipe can be read only once
        for file in [source] if inside is None else inside:
            if isinstance(file, str | os.PathLike) and is_page(os.fspath(file)):
                return True
            with suppress(FormbookError):
                race_sheet(file, _is_results, _WANTED, encoding=encoding)
                return not _holds_matches(file, encoding)
    return False


def _holds_matches(source: Source, encoding: str | None) -> bool:
    """A document of matches may also list players, whose names and positions look like a race."""
    records = partial(match_records, is_header=lists_matches)
    with suppress(WrongFile):
        return bool(read_sheet(source, lists_matches, "", records=records, encoding=encoding))
    return False


def race_sheet(
    source: Source,
    is_header: Callable[[Header], bool],
    wanted: str,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    lines: Callable[[str], pl.DataFrame | None] = lambda _: None,
) -> Sheet:
    """A sheet, which here may also come from a provider's JSON or a saved page."""
    if isinstance(source, str | os.PathLike) and is_page(name := os.fspath(source)):
        html = decode(name, read_bytes(name, MAX_PAGE), encoding)
        rows = page_rows(name, html) if (ibu := ibu_page_rows(name, html)) is None else ibu
        return replace(read_sheet(rows, is_header, wanted), name=name)
    read = partial(read_sheet, records=athlete_records, encoding=encoding, lines=lines)
    sheet = read(source, lambda header: is_header(renamed(header, columns)), wanted)
    if len(sheet.header.titles) == 1 and sheet.cells.to_series().str.contains(r"^\d+\.?$").any():
        with suppress(WrongFile):  # its header may be one cell of a table with a line for each
            sheet = read(source, lambda h: len(h.titles) > 1 and is_header(h), wanted)
    return replace(sheet, header=renamed(sheet.header, columns))


def _is_results(header: Header) -> bool:
    return race_layout(header) is not None


def _is_venues(header: Header) -> bool:
    others = header.find("date", "athlete", "place")
    return bool(header.find("venue", "city")) and "elevation" in header and not others


def _read_folder(folder: Source, files: Sequence[Path], hints: Hints) -> list[pl.DataFrame]:
    if (joined := ergast_table(files, hints.encoding)) is not None:
        sheet = race_sheet(joined, _is_results, _WANTED)
        return [
            race_table(replace(sheet, name=f"{folder}/results.csv", lines=sheet.lines + 1), hints)
        ]
    tables, others = read_each(files, partial(_read, hints=hints))
    if not tables:
        raise WrongFile(f"{folder}: no file in this folder holds race results. {_WANTED}")
    if others:
        log.warning("%s: passed over %s, with no race results.", folder, some_of(others))
    return tables


def _read(source: Source, hints: Hints) -> pl.DataFrame:
    def of_matches(header: Header) -> bool:
        return names_sides(header) or (lists_matches(header) and not names_athletes(header))

    def is_header(header: Header) -> bool:
        return _is_results(header) or of_matches(header) or _is_venues(header)

    sheet = race_sheet(source, is_header, _WANTED, hints.columns, hints.encoding)
    if not _is_results(sheet.header):
        if of_matches(sheet.header):
            raise WrongFile(
                f"{sheet.name} holds matches, not races. Give it to a pool of teams with --pool."
            )
        metres = sheet.parse("elevation", race_cells.metres, pl.Float64())
        sheet.refuse_faults()
        venue = sheet.text(sheet.header.find("venue", "city") or "")
        return pl.DataFrame({"venue": venue, "elevation": metres})
    return race_table(sheet, hints)
