"""`formbook.canaries`: proof, on your own results, that a forecast cannot see the future."""

import logging
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import polars as pl

from formbook.api.ratings import ratings
from formbook.api.store import add
from formbook.data.matches import PLAYED, SCHEMA, teams_of
from formbook.data.readers import DateOrder, Source
from formbook.data.store.database import store_path
from formbook.errors import FormbookError
from formbook.evaluation.canaries import Canary, canary, rewritten, walk_forward_canary
from formbook.forecasts.arguments import Day, day
from formbook.pools.fitting import ModelChoice, blank
from formbook.pools.history import Request, alone
from formbook.results import plain

_POOL = "canary"

Additions = list[tuple[pl.DataFrame, date]]
"""Rows to store, each lot with the day on which it is said to have been observed."""


@dataclass(frozen=True)
class Canaries:
    as_of: date
    canaries: list[Canary]

    @property
    def passed(self) -> bool:
        return all(canary.passed for canary in self.canaries)

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.canaries)

    def to_dict(self) -> dict[str, Any]:
        return {**plain(self), "passed": self.passed}


def canaries(
    results: Source | Sequence[Source],
    *,
    as_of: Day | None = None,
    model: ModelChoice = "dynamic",
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    new_teams: Sequence[str] = (),
) -> Canaries:
    """Test both clocks and the model at a match day, by default the last, in a scratch store."""
    matches = alone(Request(results, None, columns, dates, new_teams, encoding=encoding))
    matches = matches.filter(PLAYED).select(SCHEMA.names()).drop("source", "line", "typed")
    days = matches["date"].unique().sort()
    days = days.filter(days <= min(day(as_of, "--as-of") or date.max, date.today() - timedelta(2)))
    if len(days) < 3:
        raise FormbookError("The canaries need results on three days or more, up to --as-of.")
    eve, cutoff = days.tail(2)
    past, late, today = (
        matches.filter(pl.col("date") < eve),
        *(matches.filter(date=d) for d in (eve, cutoff)),
    )
    after, teams = cutoff + timedelta(1), sorted(teams_of(matches))

    with _scratch_home():
        add(past, pool=_POOL, backfill=True, new_pool=True)
        history = store_path().read_bytes()

    def forecast(additions: Additions) -> dict[str, Any]:
        with _scratch_home():
            store_path().write_bytes(history)
            for rows, observed in additions:
                add(rows, pool=_POOL, observed_at=observed, new_teams=teams)
            return ratings(_POOL, as_of=cutoff, model=model).to_dict()

    known, changed, misdated = (late, eve), rewritten(late, eve), today.with_columns(date=eve)
    return Canaries(
        cutoff,
        [
            canary("valid time", forecast, [], [(today, cutoff)], [(misdated, cutoff)]),
            canary("observed time", forecast, [], [(late, after)], [(late, cutoff)]),
            canary(
                "corrections",
                forecast,
                [known],
                [known, (changed, after)],
                [known, (changed, cutoff)],
            ),
            walk_forward_canary(blank(model, matches), matches, cutoff),
        ],
    )


@contextmanager
def _scratch_home() -> Iterator[None]:
    before = os.environ.get("FORMBOOK_HOME", "")
    log = logging.getLogger("formbook")
    with tempfile.TemporaryDirectory() as folder:
        log.disabled = True  # its reports would be of our own made-up scores
        os.environ["FORMBOOK_HOME"] = folder
        try:
            yield
        finally:
            os.environ["FORMBOOK_HOME"], log.disabled = before, False
