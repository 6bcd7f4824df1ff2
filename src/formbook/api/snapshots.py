"""`formbook.snapshot`: building the ratings that the package ships."""

from pathlib import Path

from formbook.api.signatures import takes
from formbook.site.snapshots import SnapshotSpec, build_snapshot


@takes(SnapshotSpec)
def snapshot(spec: SnapshotSpec) -> Path:
    """Build a pool's snapshot from its whole history, as the package ships it.

    For matches, the default model's track record goes in a JSON file beside it.

    Args:
        results: The history, as files or frames.
        pool: The pool that it is of.
        out: The .npz file to write.
        checkpoints: For matches, the earlier days to which the ratings can be taken back.
        rosters: For races, entry lists by date, which show who was active.
        odds: Files of odds, scored in the track record as a rival.
        recent: Later results that are only a selection.
        coverage: What `recent` includes, in words.

    Returns:
        The path of the snapshot.

    Example:
        >>> import polars as pl
        >>> race = pl.DataFrame({"date": "2026-10-03", "athlete": ["Ada", "Bea"], "place": [1, 2]})
        >>> fb.snapshot(race, pool="orienteering", out="orienteering").name
        'orienteering.npz'
    """
    return build_snapshot(spec)
