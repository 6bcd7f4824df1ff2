"""The time from which added rows count as known."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import polars as pl

from formbook.data.matches import HAS_RESULT, place
from formbook.data.readers.dates import EARLIEST_ZONE
from formbook.data.store.versions import INSTANT
from formbook.errors import FormbookError

_SEASON = 200  # results


@dataclass(frozen=True)
class ObservationClock:
    """The true time, unless a time is stated or the days before `backfill_to` are backfilled."""

    stated: datetime | None = None
    backfill_to: date | None = None

    @property
    def name(self) -> str:
        return "stated" if self.stated else "backfilled" if self.backfill_to else "true"

    def observed(self, day: pl.Expr, now: datetime) -> pl.Expr:
        """When a record of that day counts as known."""
        told = pl.lit(self.stated or now, INSTANT)
        if self.backfill_to is None:
            return told
        end_of_day = (day + timedelta(days=1)).cast(INSTANT)
        return pl.min_horizontal(told, pl.when(day < self.backfill_to).then(end_of_day))

    def refuse_foresight(self, matches: pl.DataFrame) -> None:
        """Refuse a result that is said to have been known before its day began anywhere."""
        if self.stated:
            early = matches.filter(
                HAS_RESULT, pl.col("date") > (self.stated + EARLIEST_ZONE).date()
            )
            for row in early.iter_rows(named=True):
                raise FormbookError(
                    f"{place(row)}: a result of {row['date']} cannot have been known on "
                    f"{self.stated:%Y-%m-%d}. Correct its date or --observed-at."
                )


def chosen_clock(observed_at: datetime | date | str | None, backfill: bool) -> ObservationClock:
    """The clock that a user's options ask for. A time without a zone is in UTC."""
    if observed_at is None:
        return ObservationClock(backfill_to=date.max if backfill else None)
    if backfill:
        raise FormbookError("Give --observed-at or --backfill, not both.")
    try:
        stated = datetime.fromisoformat(str(observed_at).strip())
        stated = stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise FormbookError(
            f'--observed-at "{observed_at}" is not a time. Write it like 2027-01-31T21:30+01:00.'
        ) from None
    if stated > datetime.now(UTC) + timedelta(minutes=5):
        raise FormbookError(
            f"--observed-at {stated:%Y-%m-%d %H:%M} UTC is in the future. "
            "A time without a zone is read as UTC."
        )
    return ObservationClock(stated=stated)


def first_import(
    tables: Sequence[pl.DataFrame], stored: pl.DataFrame, shipped: bool
) -> ObservationClock | None:
    """The clock for a pool's first import of history, if these tables are one.

    In an empty pool a few days' results are a history. Beside a shipped or a stored record it
    takes about a season, and the days since the user began to keep the pool stay on true time.
    """
    if (stored["clock"] == "backfilled").sum() >= (_SEASON if shipped else 1):
        return None
    days = pl.concat(table.select(pl.col("date").filter(HAS_RESULT)) for table in tables)["date"]
    if len(days) < (_SEASON if shipped or stored.height else 4) or days.n_unique() < 2:
        return None
    began = stored.select(pl.col("observed_at").min().dt.date()).item()
    return ObservationClock(backfill_to=began or date.max)
