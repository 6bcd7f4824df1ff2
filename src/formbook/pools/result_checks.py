"""Checks on new results, against the pool's competitions and snapshot."""

from datetime import timedelta

import polars as pl

from formbook.data.clubs import EUROPE, whole_of
from formbook.data.conflicts import describe
from formbook.data.consolidation import DECIDED
from formbook.data.duplicates import MISDATED_DAYS
from formbook.data.matches import place
from formbook.data.tiers import is_cup
from formbook.errors import FormbookError, log
from formbook.pools.ledger import ABSENT, Ledger
from formbook.pools.routs import check_routs
from formbook.pools.shipped_fixtures import progress_of, shipped_cups
from formbook.pools.snapshot import shipped

_A_HISTORY = 1000  # results


def admit(pool: str, new: pl.DataFrame, stored: pl.DataFrame) -> None:
    """Refuse a typed row that would stop a competition's forecast. `stored` includes `new`.

    One that only waits for an earlier result is let in, so results can come in any order. So is
    a change that leaves a later row without a fixture, with a warning.
    """
    typed = new.filter("typed").drop_nulls("date")
    refuse_misdated(pool, typed, stored)
    check_routs(pool, typed, stored)
    places = {place(row) for row in typed.head(_A_HISTORY).iter_rows(named=True)}
    for cup in shipped_cups(pool, typed["date"]):
        for misfit in progress_of(cup, stored.drop("record")).misfits:
            if misfit.place in places and misfit.claimed and not misfit.premature:
                raise FormbookError(misfit.message)
            if misfit.place in places or misfit.claimed:
                log.warning(misfit.message)
    if stored.height < _A_HISTORY:
        _warn_of_refit(pool, new)


def refuse_misdated(pool: str | None, new: pl.DataFrame, matches: pl.DataFrame) -> None:
    """Refuse a new row that looks like a result in the snapshot, under another date.

    `matches` includes `new`. A history is refitted from its own dates, so of it only the rows
    that would be added to the snapshot are checked.
    """
    if not (snapshot := shipped(pool)):
        return
    day, margin = pl.col("date"), 2 * timedelta(MISDATED_DAYS)
    checked = (day >= snapshot.whole.cutoff) | (pl.col("typed") & (new.height < _A_HISTORY))
    if whole_of(pool) == EUROPE:  # a provider's league match is known by its season and sides
        checked &= pl.col("typed")
    new = new.filter(checked, day <= snapshot.checkpoints[-1].cutoff + margin)
    if new.is_empty():
        return
    first, last = pl.lit(new["date"].min()) - margin, pl.lit(new["date"].max()) + margin
    near = matches.filter(DECIDED, day.is_between(first, last))
    entry, differs = snapshot.ledger.find(Ledger.of(near), MISDATED_DAYS)
    days = pl.Series(snapshot.ledger.day[entry]).cast(pl.Date)
    unmatched = snapshot.news(near)[0] == ABSENT
    suspects = near.with_columns(shipped=days).filter((entry != ABSENT) & ~differs & unmatched)
    suspects = suspects.join(new, ["source", "line"], "semi", nulls_equal=True)
    for row in suspects.iter_rows(named=True):
        if snapshot.kind == "nations" or not is_cup(row["tournament"]):
            raise FormbookError(
                f"{place(row)}: {describe(row)} may be the same match as the one of "
                f"{row['shipped']} that ships with Formbook. If it is, give it that date (a "
                "stored row, with `formbook correct --move-to`). If they are two matches, list "
                "both in one file."
            )


def _warn_of_refit(pool: str, new: pl.DataFrame) -> None:
    """In europe, the shipped ratings stand instead, and each forecast says so."""
    if not (snapshot := shipped(pool)) or whole_of(pool) == EUROPE:
        return
    early = new.filter(
        pl.col("date") < snapshot.checkpoints[0].cutoff, pl.col("status") != "scheduled"
    )
    if snapshot.news(early)[1].height:
        log.warning(
            "This changes results from before %s, so forecasts now need the whole history: run "
            "`formbook update %s`.",
            *(snapshot.checkpoints[0].cutoff, pool),
        )
