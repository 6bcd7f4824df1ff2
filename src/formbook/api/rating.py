"""`formbook.ratings` and `formbook.snapshot`: a pool's teams as a model sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from formbook.api.arguments import Day, day, several
from formbook.api.plain import plain
from formbook.competitions import catalog
from formbook.competitions.progress import Progress
from formbook.competitions.results import with_venues
from formbook.data.gather import gather
from formbook.data.matches import HAS_RESULT, PLAYED
from formbook.data.readers import DateOrder, Source
from formbook.data.readers.forecasts import read_forecasts
from formbook.data.readers.race_tables import Hints
from formbook.errors import FormbookError
from formbook.goals.kinds import kind_of
from formbook.goals.registry import MODELS, create
from formbook.pools import snapshot as snapshots
from formbook.pools import staleness
from formbook.pools.catalog import DEFAULT_POOL
from formbook.pools.fitting import ModelChoice, fit
from formbook.pools.history import Request, load
from formbook.pools.provenance import Provenance
from formbook.pools.race_catalog import is_racing

_IDLE = timedelta(4 * 365)


@dataclass(frozen=True, repr=False)
class Ratings:
    teams: pl.DataFrame  # best first
    notes: list[str]
    provenance: Provenance

    def __repr__(self) -> str:
        head = f"Ratings on results to {self.provenance.results_to}"
        return "\n".join([head, *self.notes, str(self.teams)])

    def to_frame(self) -> pl.DataFrame:
        return self.teams

    def to_dict(self) -> dict[str, Any]:
        parts = {"ratings": self.teams, "notes": self.notes, "provenance": self.provenance}
        return dict(plain(parts))


def ratings(
    pool: str | None = None,
    results: Source | Sequence[Source] = (),
    *,
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    idle: bool = False,
    discipline: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    new_teams: Sequence[str] = (),
) -> Ratings:
    """Rate a pool, or `results` alone. Teams unseen for four years are left out unless `idle`."""
    request = Request(results, day(as_of, "--as-of"), columns, dates, new_teams)
    if is_racing(pool, results, columns):
        from formbook.api import race_pools

        hints = Hints(dates, columns=columns)
        return Ratings(
            *race_pools.ratings(pool, results, request.as_of, model, discipline, idle, hints)
        )
    history = load(pool or (None if request.has_files else DEFAULT_POOL), request)
    fitted = fit(history, model)
    last = fitted.results_to or history.today
    teams = fitted.model.ratings(history.as_of or last)
    if not idle:
        teams = teams.filter(pl.col("last_played") >= last - _IDLE)
    return Ratings(
        teams.with_row_index("rank", 1),
        [*history.notes, *staleness.gaps(history, fitted), *fitted.notes],
        Provenance.of(history, fitted, fitted.model.scores),
    )


def snapshot(
    results: Source | Sequence[Source],
    *,
    pool: str,
    out: str | PathLike[str],
    checkpoints: Sequence[Day] = (),
    rosters: Mapping[str, Source] | None = None,
    odds: Source | Sequence[Source] = (),
) -> Path:
    """Build a pool's snapshot from its whole history, as the package ships it.

    The default model's track record goes in a JSON file beside it, with any `odds` as a rival.
    For races, `rosters` gives by date the entry lists that show who was active.
    """
    if is_racing(pool, results):
        from formbook.api import race_pools

        dated = {day(when, "--roster") or date.min: file for when, file in (rosters or {}).items()}
        race_pools.snapshot(results, pool, Path(out), dated)
        return Path(out)
    cutoffs = [cutoff for given in checkpoints if (cutoff := day(given, "--checkpoint"))]
    entries = [entry for entry in catalog.entries() if entry.pool == pool]
    # A refit reads no competition that ended before the first checkpoint, and must agree with this.
    cups = [catalog.shipped(e.name) for e in entries if e.end >= min(cutoffs, default=date.min)]
    matches = gather(results, pool=pool, beneath=[cup.results() for cup in cups])
    for cup in cups:
        matches = with_venues(matches, Progress(cup, matches))
    matches = matches.filter(HAS_RESULT)
    if matches.is_empty() or any(cutoff <= matches["date"][0] for cutoff in cutoffs):
        raise FormbookError("A snapshot needs results from before each of its checkpoints.")
    kind = kind_of(matches.filter(PLAYED))
    models = [create(name, kind=kind) for name in MODELS]
    keep_from = min((entry.start for entry in entries), default=date.max)
    snapshots.write(Path(out), matches, models, kind, cutoffs, keep_from)

    from formbook.api.publishing import track_record

    ends = [checkpoint.cutoff for checkpoint in snapshots.Snapshot(Path(out)).checkpoints]
    prices = [read_forecasts(source, None) for source in several(odds)]
    track_record.write(Path(out).with_suffix(".json"), matches, kind, ends, prices)
    return Path(out)
