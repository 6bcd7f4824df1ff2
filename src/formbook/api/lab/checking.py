"""`formbook.check_model`: what a user's own model gets wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import polars as pl

from formbook.data.matches import PLAYED
from formbook.data.readers import DateOrder, Source
from formbook.errors import FormbookError
from formbook.evaluation.conformance import Finding, examine
from formbook.goals import own
from formbook.pools.fitting import ModelChoice, blank
from formbook.pools.history import Request, alone

_MATCHES, _DAYS_ASKED = 2000, 5


@dataclass(frozen=True)
class ModelCheck:
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> dict[str, str]:
        return {check: fault for check, fault in self.findings if fault}

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.findings, dict.fromkeys(Finding._fields, pl.String), orient="row")

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "findings": self.to_frame().to_dicts()}


def check_model(
    model: ModelChoice,
    results: Source | Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    new_teams: Sequence[str] = (),
) -> ModelCheck:
    """Try a model against each promise of the protocol, on the last 2,000 of these results."""
    matches = alone(Request(results, None, columns, dates, new_teams, encoding=encoding))
    matches = matches.filter(PLAYED).drop_nulls("date").sort("date").tail(_MATCHES)
    days = matches["date"].unique().sort()
    if len(days) < 2 * _DAYS_ASKED:
        raise FormbookError(f"The checks need results on {2 * _DAYS_ASKED} days or more.")
    if isinstance(model, str) and own.is_reference(model):
        model = own.load(model)
    elif isinstance(model, str | PathLike):
        model = blank(model, matches)
    asked = pl.col("date") >= days[-_DAYS_ASKED]
    return ModelCheck(examine(model, matches.filter(~asked), matches.filter(asked)))
