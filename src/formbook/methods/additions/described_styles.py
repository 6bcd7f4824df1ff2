"""A style grid that passed the CONTENT gate, kept with its labels. It enters no forecast."""

import json
from datetime import date
from os import PathLike, fspath
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field, ValidationError

from formbook.data.readers.files import read_bytes
from formbook.data.sections import Section
from formbook.data.shipped import CATALOG
from formbook.errors import FormbookError
from formbook.methods.additions.styles import StyleGrid

_Offset = Annotated[float, Field(ge=-5, le=5)]


class SavedStyles(Section):
    fitted_to: date  # the last day of its results and labels
    labels: str  # their origin
    styles: Annotated[dict[str, str], Field(min_length=1)]  # by team
    cells: list[tuple[str, str, float, _Offset, _Offset]]  # the rows of `StyleGrid.to_frame`


def to_json(grid: StyleGrid, fitted_to: date) -> str:
    rows = grid.to_frame().rows()
    described = {
        "fitted_to": str(fitted_to),
        "labels": grid.origin,
        "styles": dict(grid.labels.sort("team").rows()),
        "cells": [[*row[:2], *(round(figure, 4) for figure in row[2:])] for row in rows],
    }
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in described.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def described_styles(
    pool: str | None, as_of: date | None, file: str | PathLike[str] | None = None
) -> StyleGrid | None:
    """The file's, or else the pool's if it has one. None if `as_of` hides any of its data."""
    path = file or {path.stem: path for path in (CATALOG / "styles").glob("*.json")}.get(pool or "")
    if path is None:
        return None
    try:
        kept = SavedStyles.model_validate_json(read_bytes(fspath(path)))
        styles = tuple(sorted(set(kept.styles.values())))
        figures = {cell[:2]: cell[2:] for cell in kept.cells}
        cells = np.array([[figures[home, away] for away in styles] for home in styles])
    except (ValidationError, KeyError):
        raise FormbookError(
            f"{path}: not a grid of styles. Give the .json file that `formbook experiment` writes "
            "when the content gate passes."
        ) from None
    if as_of and as_of <= kept.fitted_to:
        return None
    labels = pl.DataFrame([*kept.styles.items()], ["team", "style"], orient="row")
    offsets, counts = cells[..., 1:], cells[..., 0]
    return StyleGrid(labels, kept.labels, styles, offsets, counts, np.nan, np.empty(0))
