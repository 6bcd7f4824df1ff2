"""A pool's shipped style grid, which passed the CONTENT gate alone and enters no forecast."""

import json
from datetime import date

import numpy as np
import polars as pl

from formbook.data.spellings import CATALOG
from formbook.goals.additions.styles import StyleGrid


def described_styles(pool: str | None, as_of: date | None) -> StyleGrid | None:
    """None if the pool has no grid, or if `as_of` hides any of what it was fitted to."""
    path = {path.stem: path for path in (CATALOG / "styles").glob("*.json")}.get(pool or "")
    if path is None:
        return None
    kept = json.loads(path.read_text(encoding="utf-8"))
    if as_of and as_of <= date.fromisoformat(kept["fitted_to"]):
        return None
    labels = pl.DataFrame([*kept["styles"].items()], ["team", "style"], orient="row")
    styles = tuple(dict.fromkeys(cell[0] for cell in kept["cells"]))
    cells = np.reshape([cell[2:] for cell in kept["cells"]], (len(styles), len(styles), 3))
    offsets, counts = cells[..., 1:], cells[..., 0]
    return StyleGrid(labels, kept["labels"], styles, offsets, counts, np.nan, np.empty(0))
