"""A sport's fitted state, shipped so that the first command works offline. It holds no results."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from datetime import date, timedelta
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.data import fingerprints
from formbook.data.athletes import Athlete, Directory
from formbook.data.columns import content
from formbook.data.races import SCHEMA
from formbook.data.shipped import CATALOG
from formbook.data.writing import write_file
from formbook.pools.snapshot import read_under
from formbook.races.attendance import Attendance
from formbook.races.model import RaceModel, Resumable

FOLDER = CATALOG / "snapshots" / "races"

_KEPT = timedelta(days=6 * 365)
_CONTENT = content(SCHEMA)


class RaceSnapshot:
    """An .npz file, of which only the parts asked for are read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._manifest = json.loads(read_under(self._path, "manifest")[""].tobytes())
        self.results_to = date.fromisoformat(self._manifest["results_to"])
        self.results: int = self._manifest["results"]
        self.digest: int = self._manifest["digest"]

    @cached_property
    def athletes(self) -> list[Athlete]:
        return [Athlete(*fields) for fields in self._manifest["athletes"]]

    def directory(self) -> Directory:
        return Directory(self.athletes)

    @cached_property
    def attendance(self) -> Attendance:
        tables = zip(self._manifest["attendance"], vars(Attendance()).values(), strict=True)
        return Attendance(*(pl.DataFrame(table).cast(like.schema) for table, like in tables))

    def resume(self, model: RaceModel) -> bool:
        """Give a blank model its state, if the snapshot is of that model with those settings."""
        settings = json.loads(json.dumps(model.configuration))
        if isinstance(model, Resumable) and self._manifest["models"].get(model.name) == settings:
            state = read_under(self._path, f"{model.name}/")
            model.resume({name: _as(np.float64, array) for name, array in state.items()})
            return True
        return False


@cache
def shipped(pool: str | None) -> RaceSnapshot | None:
    names = [path.stem for path in FOLDER.glob("*.npz")]
    return RaceSnapshot(FOLDER / f"{pool}.npz") if pool in names else None


def digest(results: pl.DataFrame) -> int:
    """Identifies a set of rows, wherever they came from. The digests of two sets add up."""
    return int(fingerprints.of_rows(results, _CONTENT).sum())


def write(
    path: Path,
    results: pl.DataFrame,
    directory: Directory,
    attendance: Attendance,
    models: Sequence[RaceModel],
) -> None:
    """Fit the models. Athletes unseen for six years are forgotten."""
    last = results["date"][-1]
    careers = attendance.careers.filter(pl.col("last") > last - _KEPT)
    starts = attendance.starts.join(careers, "athlete", "semi", maintain_order="left")
    arrays: dict[str, Any] = {}
    kept = [model for model in models if isinstance(model, Resumable)]
    for model in kept:
        model.absorb(results)
        if forget := getattr(model, "forget", None):
            forget(last - _KEPT)
        arrays |= {f"{model.name}/{k}": _as(np.float32, v) for k, v in model.state().items()}
    physical = pl.selectors.date().to_physical(), pl.selectors.float().round(5)
    manifest = {
        "results_to": last.isoformat(),
        "results": results.height,
        "digest": digest(results),
        "models": {model.name: model.configuration for model in kept},
        "athletes": [astuple(directory.athletes[name]) for name in careers["athlete"]],
        "attendance": [
            table.with_columns(physical).to_dict(as_series=False)
            for table in (attendance.held, careers, starts)
        ],
    }
    text = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    np.savez_compressed(packed := BytesIO(), manifest=text, **arrays)
    write_file(path, packed.getvalue())


def _as(kind: type, array: NDArray[Any]) -> NDArray[Any]:
    """Fractions are shipped in single precision."""
    return array.astype(kind) if array.dtype.kind == "f" else array
