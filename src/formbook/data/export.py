"""CSV output that is safe to open in a spreadsheet."""

import os
import re

import polars as pl

from formbook.data.output_files import write_file

# Text that already has apostrophes before the sign gets one more, so reading can take one off.
_FORMULA = r"^(\s*'*[=+\-@])"
_SIGNED_NUMBER = r"^[-+]\d+([.,]\d+)?$"


def defused(text: str) -> str:
    """With an apostrophe before it, if it reads as a formula."""
    return text if re.match(_SIGNED_NUMBER, text) else re.sub(_FORMULA, r"'\1", text)


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """A table with an apostrophe before text that reads as a formula."""
    text = pl.selectors.string() | pl.selectors.categorical() | pl.selectors.enum()
    cells = text.cast(pl.String)
    escaped = cells.str.replace(_FORMULA, "'${1}")
    safe = frame.with_columns(
        pl.when(cells.str.contains(_SIGNED_NUMBER)).then(cells).otherwise(escaped)
    )
    return safe.rename(defused).write_csv().encode()


def write_csv(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table whole or not at all."""
    write_file(path, csv_bytes(frame))
