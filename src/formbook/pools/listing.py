"""The competitions, pools and models that there are."""

from dataclasses import dataclass

import polars as pl

from formbook.competitions import catalog
from formbook.data.race_history import sport_of
from formbook.data.sports import sport_named
from formbook.pools.catalog import Pool, known_pools
from formbook.pools.identity import identify, identify_sport
from formbook.registry import MATCH_NAMES, RACE_MODELS
from formbook.results import Result

_POOLS = ("pool", "teams", "stored_results", "results_to", "sport", "kind", "category")


@dataclass(frozen=True, repr=False)
class Catalog(Result):
    """What there is to forecast, and to forecast with.

    Attributes:
        competitions: The `name`, `title`, `pool`, `start` and `end` of each shipped competition.
        pools: Each one's `sport`, its `kind` (nations, clubs or athletes), its `category` (such
            as men or women), and how many competitors and stored results it has.
        leagues: The leagues whose rules ship, for any season that you have the results of.
        models: The names of the models of matches.
        race_models: The names of the models of races.

    Example:
        >>> fb.list().pools.filter(pool="england").select("sport", "kind", "category").row(0)
        ('football', 'clubs', 'men')
    """

    competitions: pl.DataFrame
    pools: pl.DataFrame
    leagues: tuple[str, ...]
    models: tuple[str, ...]
    race_models: tuple[str, ...]

    def to_frame(self) -> pl.DataFrame:
        return self.competitions


def list_all() -> Catalog:
    seasons = [
        (f"{name}-{label.replace('/', '-')}", f"{spec.title} {label}", spec.pool, f.start, f.end)
        for name, spec in catalog.leagues().items()
        for label, f in spec.seasons.items()
        if f.teams
    ]
    return Catalog(
        pl.DataFrame(
            [*catalog.listed(), *catalog.championships(), *seasons],
            schema=catalog.Entry._fields,
            orient="row",
        ),
        pl.DataFrame(
            [(*pool.summary(), *_identity(pool)) for pool in known_pools().values()],
            schema=_POOLS,
            orient="row",
        ),
        tuple(catalog.leagues()),
        MATCH_NAMES,
        tuple(RACE_MODELS),
    )


def _identity(pool: Pool) -> tuple[str | None, str | None, str | None]:
    stored = pool.stored()
    if pool.of_races:
        return (sport_named(pool.name) or sport_of([stored])).name, "athletes", None
    identity = identify(pool.name, stored)
    return identify_sport(pool.name, [], stored, []).name, identity.kind, identity.category
