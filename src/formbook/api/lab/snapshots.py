"""`formbook.snapshot`: building the ratings that the package ships."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from os import PathLike
from pathlib import Path

from formbook.competitions import catalog
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.competitions.venues import with_venues
from formbook.data.gather import gather
from formbook.data.grounds import with_grounds
from formbook.data.matches import HAS_RESULT, PLAYED, teams_of
from formbook.data.merge import merge
from formbook.data.readers import Source
from formbook.data.readers.forecasts import read_forecasts
from formbook.data.writing import guarded, reserve
from formbook.errors import FormbookError
from formbook.forecasts.arguments import Day, day, several
from formbook.goals.kinds import kind_of
from formbook.goals.registry import MODELS, create
from formbook.pools import snapshot as snapshots
from formbook.pools.race_catalog import is_racing


@guarded()
def snapshot(
    results: Source | Sequence[Source],
    *,
    pool: str,
    out: str | PathLike[str],
    checkpoints: Sequence[Day] = (),
    rosters: Mapping[str, Source] | None = None,
    odds: Source | Sequence[Source] = (),
    recent: Source | Sequence[Source] = (),
    coverage: str | None = None,
) -> Path:
    """Build a pool's snapshot from its whole history, as the package ships it.

    The default model's track record goes in a JSON file beside it, with any `odds` as a rival.
    `recent` holds later results that are only a selection, and `coverage` says what they include.
    For races, `rosters` gives by date the entry lists that show who was active.
    """
    reserve(out)
    if Path(out).suffix != ".npz":
        reserve(out := f"{out}.npz")
    if is_racing(pool, results):
        from formbook.api.races import race_pools

        dated = {day(when, "--roster") or date.min: file for when, file in (rosters or {}).items()}
        race_pools.snapshot(results, pool, Path(out), dated)
        return Path(out)
    reserve(record := Path(out).with_suffix(".json"))
    cutoffs = [cutoff for given in checkpoints if (cutoff := day(given, "--checkpoint"))]
    entries = [entry for entry in catalog.entries() if entry.pool == pool]
    # A refit reads no competition that ended before the first checkpoint, and must agree with this.
    cups = [catalog.shipped(e.name) for e in entries if e.end >= min(cutoffs, default=date.min)]
    if bool(several(recent)) != bool(coverage):
        raise FormbookError("--recent and --coverage go together. Give both, or neither.")
    whole = gather(results, pool=pool, beneath=[cup.results() for cup in cups]).filter(HAS_RESULT)
    later = gather(recent, pool=pool, known=teams_of(whole)) if coverage else whole.clear()
    matches = merge([whole, later]).filter(HAS_RESULT)
    for cup in cups:
        matches = with_venues(matches, Progress(cup, rows_of(cup, matches)))
    if coverage and whole.height:
        cutoffs.append(whole["date"][-1] + timedelta(1))
    if matches.is_empty() or any(cutoff <= matches["date"][0] for cutoff in cutoffs):
        raise FormbookError("A snapshot needs results from before each of its checkpoints.")
    kind = kind_of(matches.filter(PLAYED))
    matches = with_grounds(matches, [later], kind)
    models = [create(name, kind=kind) for name in MODELS]
    keep_from = min((entry.start for entry in entries), default=date.max)
    snapshots.write(Path(out), matches, models, kind, cutoffs, keep_from, later, coverage)

    from formbook.site import track_record

    ends = [checkpoint.cutoff for checkpoint in snapshots.Snapshot(Path(out)).checkpoints]
    prices = [read_forecasts(source, None) for source in several(odds)]
    track_record.write(record, matches, kind, ends, prices)
    return Path(out)
