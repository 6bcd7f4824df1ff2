"""Which clubs of `europe` are in each league now, and whose league results are missing."""

from collections.abc import Collection
from datetime import timedelta

import polars as pl

from formbook.data.clubs import EUROPE, whole_of
from formbook.notes import RESULTS, Note, Remedy, command
from formbook.pools.fitting import Fit
from formbook.pools.history import History
from formbook.pools.memberships import memberships
from formbook.pools.snapshot import shipped

_SUMMER, _PAUSE = timedelta(110), timedelta(50)
_MOST = 0.75  # of a league's clubs
_NAMED = 24  # clubs in a note


def club_leagues(history: History, fit: Fit) -> pl.DataFrame:
    """Each club's `league` and `last` match in it, whether it is still a `member`, and `stale`."""
    snapshot = shipped(history.pool)
    before = snapshot.leagues(fit.checkpoint) if snapshot and fit.checkpoint else None
    behind = pl.col("last").max().over("league") - pl.col("last")
    # In a season's first weeks, last season's clubs are not yet a summer behind.
    lately, this_year = behind <= _PAUSE, behind <= _SUMMER
    settled = lately.sum().over("league") >= _MOST * this_year.sum().over("league")
    return memberships(fit.learned, before).with_columns(
        member=pl.when(settled).then(lately).otherwise(this_year) & pl.col("league").is_not_null(),
        stale=pl.col("last") < (fit.results_to or history.today) - _SUMMER,
    )


def less_certain(history: History, fit: Fit, teams: Collection[str]) -> list[str]:
    """A note that names those of the teams whose league results stop early, or are unknown."""
    if whole_of(history.pool) != EUROPE or not fit.checkpoint:
        return []
    clubs = pl.DataFrame({"team": sorted(teams)}, {"team": pl.String})
    clubs = clubs.join(club_leagues(history, fit), "team", "left", maintain_order="left")
    stale = clubs.filter(pl.col("stale").fill_null(True)).sort("last", maintain_order=True)
    if stale.is_empty():
        return []
    when = pl.col("last").dt.strftime("none since %B %Y").fill_null("none known")
    months = stale.head(_NAMED).group_by(when, maintain_order=True).agg(pl.col("team").sort())
    listed = "; ".join(f"{', '.join(names)} ({month})" for month, names in months.rows())
    more = f"; and {stale.height - _NAMED:,} more" * (stale.height > _NAMED)
    mend = Remedy(
        "{} fetches some leagues; give others with {}.", command("update", EUROPE), RESULTS
    )
    return [Note(f"Less certain, for lack of league results: {listed}{more}.", mend)]
