"""A model fitted to a history, from the latest checkpoint or cached fit that still holds."""

from dataclasses import dataclass, field
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from formbook.data import cache, fingerprints
from formbook.data.fingerprints import Hashes
from formbook.data.matches import HAS_RESULT, PLAYED, place
from formbook.errors import FormbookError
from formbook.goals.model import Model
from formbook.goals.registry import create
from formbook.goals.scores import Floats, Rates
from formbook.goals.walk import walk
from formbook.pools.history import History
from formbook.pools.ledger import ABSENT
from formbook.pools.snapshot import Checkpoint, Snapshot, shipped

ModelChoice = str | PathLike[str] | Model

# Results stand in for a snapshot if they hold this share of what it absorbed in these last days.
_COVERAGE, _MEMORY_DAYS = 0.95, 3653
_WORTH_CACHING = 500  # results


@dataclass
class Fit:
    model: Model
    forecasts: Rates  # pre-match, for each row of the history; NaN where there is none
    home_teams: pl.Series  # the side that each of those lists first
    results: int
    results_to: date | None
    digest: int
    checkpoint: Checkpoint | None
    notes: list[str] = field(default_factory=list)


def fit(history: History, choice: ModelChoice) -> Fit:
    snapshot = shipped(history.pool)
    model = blank(choice, history.matches, snapshot.kind if snapshot else None)
    forecasts = np.full((history.matches.height, 5), np.nan)
    rows = history.matches.with_row_index("row").filter(pl.col("date").is_not_null())
    checkpoint, notes = None, list[str]()
    if snapshot:
        rows = rows.filter(HAS_RESULT | (pl.col("status") == "void"))
        checkpoint, entry = _resume(snapshot, model, rows, history, notes)
        if checkpoint:
            held = (entry != ABSENT) & (entry < checkpoint.results)
            if held.any():
                forecasts[rows["row"].filter(held).to_numpy()] = snapshot.forecasts(
                    model, entry[held]
                )
            rows = rows.filter(~held, pl.col("date") >= checkpoint.cutoff)
            model = snapshot.restore(model, checkpoint)

    rows = rows.filter(HAS_RESULT)
    prints = fingerprints.of_rows(rows)
    model, forecasts[rows["row"].to_numpy()] = _walk(model, rows, prints, checkpoint)
    before = checkpoint or Checkpoint(date.min, date.min, 0, 0)
    return Fit(
        model,
        Rates.from_flat(forecasts),
        history.matches["home_team"],
        before.results + rows.height,
        rows["date"][-1] if rows.height else checkpoint.results_to if checkpoint else None,
        (before.digest + int(prints.sum())) % 2**64,
        checkpoint,
        notes,
    )


def blank(choice: ModelChoice, matches: pl.DataFrame, kind: str | None = None) -> Model:
    """The chosen model, before it has absorbed anything."""
    if not isinstance(choice, str | PathLike):
        return choice
    name = choice if isinstance(choice, str) else Path(choice)
    return create(name, matches.filter(PLAYED), kind=kind)


def _resume(
    snapshot: Snapshot, model: Model, rows: pl.DataFrame, history: History, notes: list[str]
) -> tuple[Checkpoint | None, NDArray[np.intp]]:
    """The checkpoint to start from, if any, and each row's entry in the snapshot's ledger."""
    final, as_of = snapshot.checkpoints[-1], history.as_of or date.max
    limit, cause = as_of, f"--as-of {as_of} looks back"
    entry = np.full(rows.height, ABSENT)
    if (rows["date"] <= final.cutoff).any():
        entry, news = snapshot.ledger.news(rows)
        if news.height and news["date"][0] < limit:
            row = news.row(0, named=True)
            limit = row["date"]
            cause = (
                f"{place(row)} ({row['home_team']} v {row['away_team']}, {limit}) changes the past"
            )
    if not snapshot.fitted(model):
        limit, cause = date.min, "This model or its parameters must be fitted from the start"
    checkpoint = max((c for c in snapshot.checkpoints if c.cutoff <= limit), default=None)
    if checkpoint == final:
        return checkpoint, entry

    days = snapshot.ledger.day.astype("datetime64[D]")
    until = np.datetime64(min(as_of, final.cutoff))
    needed = (days < until) & (np.arange(len(days)) >= (checkpoint.results if checkpoint else 0))
    missing = needed.copy()
    missing[entry[entry != ABSENT]] = False
    recent = needed & (days >= until - np.timedelta64(_MEMORY_DAYS, "D"))
    if missing[recent].sum() > (1 - _COVERAGE) * recent.sum():
        raise FormbookError(
            f"{cause}, beyond what the shipped ratings of {history.pool} can be taken back to "
            f"({snapshot.checkpoints[0].cutoff}). That needs the pool's results up to {until}: run "
            f"`formbook update {history.pool}`, or pass the whole history with --results."
        )
    if missing.any():
        notes.append(
            f"Refitted without {missing.sum():,} results, dated {days[missing][0]} to "
            f"{days[missing][-1]}, that the shipped ratings include and your history lacks."
        )
    return checkpoint, entry


def _walk(
    model: Model, rows: pl.DataFrame, prints: Hashes, checkpoint: Checkpoint | None
) -> tuple[Model, Floats]:
    """Absorb the rows, from the longest run of whole days whose fit is in the cache."""
    if rows.height < _WORTH_CACHING:
        model, rates = walk(model, rows)
        return model, rates.flat()
    # The cache holds forecasts by position, so a key covers the rows' order as well.
    running = np.cumsum(fingerprints.mix(prints ^ np.arange(rows.height, dtype=np.uint64)))
    day_ends = rows["date"].rle().struct.field("len").cum_sum().to_numpy()
    prefix = f"fit-{cache.key(model.configuration, checkpoint)}-"
    kept = np.array([int(name.removeprefix(prefix)) for name in cache.keys(prefix)], np.uint64)

    done, forecasts = 0, np.empty((rows.height, 5))
    for end in day_ends[np.isin(running[day_ends - 1], kept)][::-1]:
        if state := cache.load(f"{prefix}{running[end - 1]}"):
            done, forecasts[:end] = int(end), state.pop("forecasts")
            model = model.restore(state)
            break
    # The last day is kept apart, since more of its results may yet come.
    worth_it = rows.height - done >= _WORTH_CACHING
    for end in day_ends[-2:][day_ends[-2:] > done]:
        model, rates = walk(model, rows[done:end])
        forecasts[done:end], done = rates.flat(), int(end)
        if worth_it:
            cache.save(
                f"{prefix}{running[end - 1]}", {**model.state(), "forecasts": forecasts[:end]}
            )
    return model, forecasts
