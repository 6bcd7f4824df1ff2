"""`formbook.list`: the competitions, pools and models that there are."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from formbook.competitions import catalog
from formbook.goals.registry import NAMES
from formbook.pools.catalog import known_pools
from formbook.races import championship
from formbook.races import registry as race_registry
from formbook.results import plain


@dataclass(frozen=True)
class Listing:
    competitions: pl.DataFrame
    pools: pl.DataFrame
    leagues: tuple[str, ...]  # whose rules ship, for any season that you have the results of
    models: tuple[str, ...]
    race_models: tuple[str, ...]

    def to_frame(self) -> pl.DataFrame:
        return self.competitions

    def to_dict(self) -> dict[str, Any]:
        return plain(vars(self))


def list() -> Listing:
    """The shipped competitions, the pools that have results, and the models."""
    seasons = [
        (f"{name}-{label.replace('/', '-')}", f"{spec.title} {label}", spec.pool, f.start, f.end)
        for name, spec in catalog.leagues().items()
        for label, f in spec.seasons.items()
        if f.teams
    ]
    return Listing(
        pl.DataFrame(
            [*catalog.entries(), *championship.entries(), *seasons],
            schema=catalog.Entry._fields,
            orient="row",
        ),
        pl.DataFrame(
            [pool.summary() for pool in known_pools().values()],
            schema=["pool", "teams", "stored_results", "results_to"],
            orient="row",
        ),
        tuple(catalog.leagues()),
        NAMES,
        tuple(race_registry.MODELS),
    )
