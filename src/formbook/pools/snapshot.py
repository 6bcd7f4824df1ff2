"""A pool's fitted state, shipped so that the first command works offline.

A snapshot is an .npz file with a JSON manifest. Only the parts asked for are read.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from datetime import date, timedelta
from functools import cache, cached_property
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.data import fingerprints
from formbook.data.athletes import Athlete, Directory
from formbook.data.clubs import club_countries, country_of_pool, spellings_in, whole_of
from formbook.data.columns import content
from formbook.data.matches import conform, teams_of
from formbook.data.output_files import write_file
from formbook.data.races import SCHEMA as RACE_SCHEMA
from formbook.data.shipped import CATALOG
from formbook.data.tiers import is_continental
from formbook.goals.model import Model
from formbook.goals.walk import walk
from formbook.pools.ledger import Ledger
from formbook.pools.memberships import memberships
from formbook.races.attendance import Attendance

if TYPE_CHECKING:
    from formbook.races.model import RaceModel

FOLDER = CATALOG / "snapshots"
RACE_FOLDER = FOLDER / "races"
RECENT = "the shipped results"

_KEPT = (
    *("date", "home_team", "away_team", "home_score", "away_score"),
    *("tournament", "neutral", "country", "shootout_winner", "season"),
)

# A result with the same teams and score this near is the same match: dated in another time zone,
# or for clubs by its round's weekend.
_DAYS_APART = {"nations": 1, "clubs": 3}
_REMEMBERED = timedelta(days=6 * 365)  # an athlete unseen for longer is forgotten


class Checkpoint(NamedTuple):
    cutoff: date  # it has absorbed the results dated before this
    results_to: date
    results: int
    digest: int  # the sum of their fingerprints


class Snapshot:
    results_to: date

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, np.load(BytesIO(path.read_bytes()))
        text = self._read("manifest")[""]  # UTF-8 bytes, or a NumPy string
        self._manifest = json.loads(text.tobytes() if text.ndim else text.item())

    def fitted(self, model: "Model | RaceModel") -> bool:
        """Whether it holds this model, with these very parameters."""
        settings = json.loads(json.dumps(model.configuration))
        return bool(self._manifest["models"].get(model.name) == settings)

    def _read(self, prefix: str) -> dict[str, Any]:
        names = [name for name in self._file if name.startswith(prefix)]
        return {name.removeprefix(prefix): self._file[name] for name in names}


class TeamSnapshot(Snapshot):
    """The models at a few cutoffs, with a ledger of the results that they absorbed."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.kind: str = self._manifest["kind"]
        self.teams: list[str] = self._manifest["teams"]
        self.coverage: str | None = self._manifest.get("coverage")  # what `recent` holds
        self.has_recent = "coverage" in self._manifest
        self.checkpoints = [
            Checkpoint(date.fromisoformat(cutoff), date.fromisoformat(last), *rest)
            for cutoff, last, *rest in self._manifest["checkpoints"]
        ]
        self.results_to = self.checkpoints[-1].results_to
        self._leagues: dict[Checkpoint, dict[str, Any]] = {}

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(**self._read("ledger/"))

    @cached_property
    def recent(self) -> pl.DataFrame:
        """The results since the pool's history was last whole. They are only a selection.

        The last checkpoint has absorbed them. They are also kept as rows, so that the missing
        ones can be rated in their places later.
        """
        rows = json.loads(self._read("recent")[""].item()) if self.has_recent else []
        columns = _KEPT[: len(rows[0])] if rows else _KEPT
        table = pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
        known = {"date": pl.col("date").str.to_date(), "neutral": pl.col("neutral") == "true"}
        return conform(table.with_columns(**known, source=pl.lit(RECENT), typed=False))

    @property
    def whole(self) -> Checkpoint:
        """The last checkpoint before the history becomes a selection."""
        return self.checkpoints[-2 if self.has_recent else -1]

    def entries_of(self, pool: str | None) -> NDArray[np.bool_]:
        """Which entries of the ledger are a pool's: for a part, those of its country's leagues."""
        if not (code := country_of_pool(pool)):
            return np.ones(len(self.ledger.day), bool)
        return np.asarray(self._read("countries")[""] == code.encode())

    def leagues(self, checkpoint: Checkpoint) -> pl.DataFrame:
        """Each club's league at a checkpoint, as `memberships` gives it."""
        if checkpoint not in self._leagues:
            self._leagues[checkpoint] = self._read(f"leagues/{checkpoint.cutoff}/")
        kept = self._leagues[checkpoint]
        return pl.DataFrame(
            {
                "team": pl.Series(self.teams).gather(kept["team"]),
                "league": pl.Series(kept["league"]).cast(pl.String).replace("", None),
                "last": pl.Series(kept["last"]).cast(pl.Date),
            }
        )

    def news(self, matches: pl.DataFrame) -> tuple[NDArray[np.intp], pl.DataFrame]:
        """Each row's ledger entry, and the rows that add a result or contradict one."""
        return self.ledger.news(matches, _DAYS_APART[self.kind])

    def restore(self, model: Model, checkpoint: Checkpoint) -> Model:
        state = self._read(f"{model.name}/{checkpoint.cutoff}/")
        return model.restore(_in_precision(np.float64, state))

    def forecasts(self, model: Model, entries: NDArray[np.intp]) -> NDArray[np.float64]:
        """The pre-match forecasts of ledger entries, flattened; NaN where too old to be kept."""
        kept = self._read(f"{model.name}/forecasts")[""]
        rows = entries - (len(self.ledger.day) - len(kept))
        found = np.full((len(rows), kept.shape[1]), np.nan)
        found[rows >= 0] = kept[rows[rows >= 0]]
        return found


class AthleteSnapshot(Snapshot):
    """The models after the last race, with who has been racing. It holds no results."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.results_to = date.fromisoformat(self._manifest["results_to"])
        self.results: int = self._manifest["results"]
        self.digest: int = self._manifest["digest"]

    @cached_property
    def athletes(self) -> list[Athlete]:
        return [Athlete(*fields) for fields in self._manifest["athletes"]]

    @cached_property
    def attendance(self) -> Attendance:
        tables = zip(self._manifest["attendance"], vars(Attendance()).values(), strict=True)
        return Attendance(*(pl.DataFrame(table).cast(like.schema) for table, like in tables))

    def state(self, model: "RaceModel") -> dict[str, Any]:
        return _in_precision(np.float64, self._read(f"{model.name}/"))


def shipped_pools(folder: Path = FOLDER) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.npz"))


@cache
def shipped(pool: str | None) -> TeamSnapshot | None:
    """A pool's snapshot. A part has that of its whole."""
    if whole_of(pool) != pool:
        return shipped(whole_of(pool))
    return TeamSnapshot(FOLDER / f"{pool}.npz") if pool in shipped_pools() else None


def rated_teams(pool: str) -> set[str]:
    """The teams of a pool that have shipped ratings."""
    snapshot, code = shipped(pool), country_of_pool(pool)
    teams = set(snapshot.teams if snapshot else ())
    return teams.intersection(spellings_in(code)) if code else teams


@cache
def shipped_athletes(pool: str | None) -> AthleteSnapshot | None:
    known = pool in shipped_pools(RACE_FOLDER)
    return AthleteSnapshot(RACE_FOLDER / f"{pool}.npz") if known else None


def race_digest(results: pl.DataFrame) -> int:
    """Identifies a set of rows, wherever they came from. The digests of two sets add up."""
    return int(fingerprints.of_rows(results, content(RACE_SCHEMA)).sum())


def write_teams(
    path: Path,
    results: pl.DataFrame,
    models: Sequence[Model],
    kind: str,
    cutoffs: Sequence[date],
    wanted: pl.Expr,
    recent: pl.DataFrame,
    coverage: str | None,
) -> None:
    """Fit the models to results in date order, with a checkpoint at each cutoff and at the end.

    The forecasts of the `wanted` rows are kept. `recent` has those of the results that are only a
    selection, and `coverage` says of what.
    """
    days = results["date"]
    ends = sorted({*cutoffs, days[-1] + timedelta(1)})
    counts = [int((days < cutoff).sum()) for cutoff in ends]
    digests = np.cumsum(fingerprints.of_rows(results))
    arrays: dict[str, Any] = _under("ledger/", Ledger.of(results)._asdict())
    keep, teams = results.select(wanted).to_series().to_numpy(), sorted(teams_of(results))
    for model in models:
        forecasts = []
        for cutoff, (start, stop) in zip(ends, pairwise([0, *counts]), strict=True):
            model, rates = walk(model, results[start:stop])
            state = model.state()
            if kind == "clubs" and cutoff < ends[-1]:
                # Half the size. The fit goes on from what is kept, so that a refit agrees with it.
                state = _in_precision(np.float32, state)
                model = model.restore(_in_precision(np.float64, state))
            arrays |= _under(f"{model.name}/{cutoff}/", state)
            forecasts.append(rates.flat())
        kept = np.where(keep[:, None], np.concatenate(forecasts), np.nan)[keep.cumsum() > 0]
        arrays[f"{model.name}/forecasts"] = kept.astype(np.float32)
    manifest: dict[str, Any] = {
        "kind": kind,
        "teams": teams,
        "checkpoints": [
            Checkpoint(cutoff, days[count - 1], count, int(digests[count - 1]))
            for cutoff, count in zip(ends, counts, strict=True)
        ],
    }
    if kind == "clubs":
        arrays |= _of_clubs(results, teams, dict(zip(ends, counts, strict=True)))
    if recent.height:
        manifest["coverage"] = coverage
        columns = _KEPT if recent["season"].count() else _KEPT[:-1]
        arrays["recent"] = np.array(json.dumps(recent.select(columns).cast(pl.String).rows()))
    _write(path, manifest, models, arrays)


def _of_clubs(results: pl.DataFrame, teams: list[str], ends: Mapping[date, int]) -> dict[str, Any]:
    """The country of each domestic result, and each club's league at each checkpoint."""
    cups = [label for label in results["tournament"].unique() if is_continental(label)]
    home = pl.col("home_team").replace_strict(dict(club_countries()), default="")
    codes = results.select(
        pl.when(pl.col("tournament").is_in(cups)).then(pl.lit("")).otherwise(home)
    )
    arrays = {"countries": codes.to_series().to_numpy().astype("S3")}
    for cutoff, count in ends.items():
        table = memberships(results.head(count))
        columns = {
            "team": table["team"].cast(pl.Enum(teams)).to_physical().to_numpy(),
            "league": np.array([(label or "").encode() for label in table["league"]]),
            "last": table["last"].to_physical().to_numpy(),
        }
        arrays |= _under(f"leagues/{cutoff}/", columns)
    return arrays


def write_athletes(
    path: Path,
    results: pl.DataFrame,
    models: Sequence[Any],
    directory: Directory,
    attendance: Attendance,
) -> None:
    """Fit the race models, each of which must be `Resumable`."""
    last = results["date"][-1]
    careers = attendance.careers.filter(pl.col("last") > last - _REMEMBERED)
    starts = attendance.starts.join(careers, "athlete", "semi", maintain_order="left")
    arrays: dict[str, Any] = {}
    for model in models:
        model.absorb(results)
        if forget := getattr(model, "forget", None):
            forget(last - _REMEMBERED)
        arrays |= _under(f"{model.name}/", _in_precision(np.float32, model.state()))
    physical = pl.selectors.date().to_physical(), pl.selectors.float().round(5)
    manifest = {
        "results_to": last,
        "results": results.height,
        "digest": race_digest(results),
        "athletes": [astuple(directory.athletes[name]) for name in careers["athlete"]],
        "attendance": [
            table.with_columns(physical).to_dict(as_series=False)
            for table in (attendance.held, careers, starts)
        ],
    }
    _write(path, manifest, models, arrays)


def _write(
    path: Path, manifest: dict[str, Any], models: Sequence[Any], arrays: dict[str, Any]
) -> None:
    settings = {model.name: model.configuration for model in models}
    text = json.dumps(manifest | {"models": settings}, default=str).encode()
    np.savez_compressed(packed := BytesIO(), manifest=np.frombuffer(text, np.uint8), **arrays)
    write_file(path, packed.getvalue())


def _in_precision(kind: type, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name: a.astype(kind) if a.dtype.kind == "f" else a for name, a in arrays.items()}


def _under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {prefix + name: array for name, array in arrays.items()}
