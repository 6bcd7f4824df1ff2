"""`formbook.list`: the competitions, pools and models that there are."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from formbook.api.races import race_pools
from formbook.competitions import catalog
from formbook.data import store
from formbook.data.matches import HAS_RESULT, teams_of
from formbook.goals.registry import NAMES
from formbook.pools.catalog import known_pools, known_teams
from formbook.pools.snapshot import shipped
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
    pools = []
    races = {row[0]: row for row in race_pools.listing()}
    for pool in sorted({*known_pools()} - races.keys()):
        stored, snapshot = store.visible(pool).filter(HAS_RESULT), shipped(pool)
        ends = [
            *stored["date"].sort().tail(1),
            *([snapshot.checkpoints[-1].results_to] if snapshot else []),
        ]
        teams = len(known_teams(pool) | teams_of(stored))
        pools.append((pool, teams, stored.height, max(ends, default=None)))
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
            [*pools, *races.values()],
            schema=["pool", "teams", "stored_results", "results_to"],
            orient="row",
        ),
        tuple(catalog.leagues()),
        NAMES,
        tuple(race_registry.MODELS),
    )
