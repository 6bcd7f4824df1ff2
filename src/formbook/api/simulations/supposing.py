"""The conditions of one forecast: what they cannot go with, and how they are reported."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from formbook.competitions.conditions import Condition
from formbook.errors import FormbookError
from formbook.pools.fitting import Fit
from formbook.pools.provenance import Provenance

_SCHEMA = {"condition": pl.String, "date": pl.Date, "home": pl.String, "away": pl.String}


def require_one_model(given: Sequence[str], fitted: Fit) -> None:
    """Conditions would change an ensemble's weights as well as its ratings."""
    if given and fitted.members:
        raise FormbookError("--if cannot go with an ensemble. Choose one of its members.")


def listed(
    given: Iterable[tuple[date | None, Condition]], chances: Sequence[float]
) -> pl.DataFrame | None:
    """Each condition with its match, and its chance if those before it hold."""
    rows = [(str(c), day, c.home, c.away, p) for (day, c), p in zip(given, chances, strict=True)]
    return pl.DataFrame(rows, _SCHEMA | {"p": pl.Float64}, orient="row") if rows else None


def recorded(made: Provenance, given: pl.DataFrame | None) -> Provenance:
    if given is None:
        return made
    conditions = given["condition"].to_list()
    return replace(made, configuration={**made.configuration, "given": conditions})


def lines(given: pl.DataFrame | None) -> list[str]:
    return [] if given is None else [f"If {', and '.join(given['condition'])}"]
