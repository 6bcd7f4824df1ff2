"""A pool's fitted state at a few cutoffs, shipped so that the first command works offline."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import cache, cached_property
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.data import fingerprints
from formbook.data.matches import conform, teams_of
from formbook.data.shipped import CATALOG
from formbook.data.writing import write_file
from formbook.goals.model import Model
from formbook.goals.walk import walk
from formbook.pools.ledger import Ledger

FOLDER = CATALOG / "snapshots"
RECENT = "the shipped results"

_KEPT = (
    *("date", "home_team", "away_team", "home_score", "away_score"),
    *("tournament", "neutral", "country", "shootout_winner"),
)

# A result with the same teams and score this near is the same match: dated in another time zone,
# or for clubs by its round's weekend.
_DAYS_APART = {"nations": 1, "clubs": 3}


class Checkpoint(NamedTuple):
    cutoff: date  # it has absorbed the results dated before this
    results_to: date
    results: int
    digest: int  # the sum of their fingerprints


class Snapshot:
    """An .npz file, of which only the parts asked for are read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._manifest = json.loads(read_under(self._path, "manifest")[""].item())
        self.kind: str = self._manifest["kind"]
        self.teams: list[str] = self._manifest["teams"]
        self.coverage: str | None = self._manifest.get("coverage")  # what `recent` holds
        self.checkpoints = [
            Checkpoint(date.fromisoformat(cutoff), date.fromisoformat(last), *rest)
            for cutoff, last, *rest in self._manifest["checkpoints"]
        ]

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(**read_under(self._path, "ledger/"))

    @cached_property
    def recent(self) -> pl.DataFrame:
        """The results since the pool's history was last whole. They are only a selection.

        The last checkpoint has absorbed them. They are also kept as rows, so that the missing
        ones can be rated in their places later.
        """
        rows = json.loads(read_under(self._path, "recent")[""].item()) if self.coverage else []
        table = pl.DataFrame(rows, dict.fromkeys(_KEPT, pl.String), orient="row")
        known = {"date": pl.col("date").str.to_date(), "neutral": pl.col("neutral") == "true"}
        return conform(table.with_columns(**known, source=pl.lit(RECENT), typed=False))

    @property
    def whole(self) -> Checkpoint:
        """The last checkpoint before the history becomes a selection."""
        return self.checkpoints[-2 if self.coverage else -1]

    def news(self, matches: pl.DataFrame) -> tuple[NDArray[np.intp], pl.DataFrame]:
        """Each row's ledger entry, and the rows that add a result or contradict one."""
        return self.ledger.news(matches, _DAYS_APART[self.kind])

    def fitted(self, model: Model) -> bool:
        """Whether the checkpoints are of this model, with these very parameters."""
        return bool(self._manifest["models"].get(model.name) == model.configuration)

    def restore(self, model: Model, checkpoint: Checkpoint) -> Model:
        return model.restore(read_under(self._path, f"{model.name}/{checkpoint.cutoff}/"))

    def forecasts(self, model: Model, entries: NDArray[np.intp]) -> NDArray[np.float64]:
        """The pre-match forecasts of ledger entries, flattened; NaN where too old to be kept."""
        kept = read_under(self._path, f"{model.name}/forecasts")[""]
        rows = entries - (len(self.ledger.day) - len(kept))
        found = np.full((len(rows), kept.shape[1]), np.nan)
        found[rows >= 0] = kept[rows[rows >= 0]]
        return found


@cache
def shipped(pool: str | None) -> Snapshot | None:
    return Snapshot(FOLDER / f"{pool}.npz") if pool in shipped_pools() else None


def shipped_pools() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.npz"))


def write(
    path: Path,
    results: pl.DataFrame,
    models: Sequence[Model],
    kind: str,
    cutoffs: Sequence[date],
    forecasts_from: date,
    recent: pl.DataFrame,
    coverage: str | None,
) -> None:
    """Fit the models to results in date order, with a checkpoint at each cutoff and at the end.

    `recent` has those of the results that are only a selection, and `coverage` says of what.
    """
    days = results["date"]
    ends = sorted({*cutoffs, days[-1] + timedelta(1)})
    counts = [int((days < cutoff).sum()) for cutoff in ends]
    digests = np.cumsum(fingerprints.of_rows(results))
    arrays: dict[str, Any] = _under("ledger/", Ledger.of(results)._asdict())
    for model in models:
        forecasts = []
        for cutoff, (start, stop) in zip(ends, pairwise([0, *counts]), strict=True):
            model, rates = walk(model, results[start:stop])
            arrays |= _under(f"{model.name}/{cutoff}/", model.state())
            forecasts.append(rates.flat())
        kept = np.concatenate(forecasts)[(days >= forecasts_from).to_numpy()]
        arrays[f"{model.name}/forecasts"] = kept.astype(np.float32)
    manifest: dict[str, Any] = {
        "kind": kind,
        "teams": sorted(teams_of(results)),
        "models": {model.name: model.configuration for model in models},
        "checkpoints": [
            Checkpoint(cutoff, days[count - 1], count, int(digests[count - 1]))
            for cutoff, count in zip(ends, counts, strict=True)
        ],
    }
    if coverage:
        manifest["coverage"] = coverage
        arrays["recent"] = np.array(json.dumps(recent.select(_KEPT).cast(pl.String).rows()))
    np.savez_compressed(
        packed := BytesIO(), manifest=np.array(json.dumps(manifest, default=str)), **arrays
    )
    write_file(path, packed.getvalue())


def read_under(path: Path, prefix: str) -> dict[str, Any]:
    """The arrays of an .npz file whose names have this prefix. No other is read."""
    with np.load(path) as file:
        return {name.removeprefix(prefix): file[name] for name in file if name.startswith(prefix)}


def _under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {prefix + name: array for name, array in arrays.items()}
