"""Text for the terminal. Names come from users' files, so none is ever read as markup."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from formbook.site.figures import share

if TYPE_CHECKING:
    from formbook.results import Result

Shown = TypeVar("Shown", bound="Result")
Row = Mapping[str, Any]
Column = tuple[str, str | Callable[[Row], object]]

_LABELS = {"advance_groups": "Go through", "finish_1st_group": "Win the group"}


def emit(
    result: Shown, as_json: bool, show: Callable[[Shown], None], out: Path | None = None
) -> None:
    """Print a result, and save it to `out`. Notes come first, and beside JSON go to stderr."""
    if out:
        from formbook.data.export import write_csv

        write_csv(result.to_frame(), out)
        print(f"Wrote {out}.", file=sys.stderr)
    for note in getattr(result, "notes", ()):
        say(f"Note: {note}", fg="yellow", err=as_json)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        show(result)


def say(text: str = "", **style: Any) -> None:
    typer.secho(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), **style)


def heading(text: str) -> None:
    say()
    say(text, bold=True)


def grid(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """A table whose columns are aligned right, except those numbered in `left`."""
    from rich.cells import cell_len

    lines = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            c + g if k in left else g + c for k, (c, g) in enumerate(zip(line, gaps, strict=True))
        )
        say("  ".join(cells).rstrip(), dim=number == 0 or None)


def columns(rows: Iterable[Row], *shown: Column, left: Sequence[int] = (0,)) -> None:
    """A grid of records. A column has a title, and a function of the row or a key.

    A key may have a format, as in "rps:.4f"; and "p:%" is a chance in per cent.
    """

    def cell(row: Row, what: str | Callable[[Row], object]) -> object:
        if callable(what):
            return what(row)
        key, _, style = what.partition(":")
        if (value := row[key]) is None:
            return None
        return percent(value) if style == "%" else format(value, style)

    cells = ([cell(row, what) for _, what in shown] for row in rows)
    grid([title for title, _ in shown], cells, left)


def label(key: str) -> str:
    """A key such as `reach_final`, as a heading."""
    return _LABELS.get(key) or key.replace("_", " ").capitalize()


def percent(chance: float | None, settled: bool = False) -> str:
    """A chance as a percentage. Only what is `settled` is shown as certain or impossible."""
    if chance is None:
        return ""
    if settled and chance in (0, 1):
        return "yes" if chance else "-"
    return share(chance, 1)
