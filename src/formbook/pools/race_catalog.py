"""Which pools are of races. Light to import, as every command that takes a pool asks."""

from collections.abc import Mapping, Sequence

from formbook.data import store
from formbook.data.readers import Source
from formbook.data.readers.races import holds_races
from formbook.data.sports import shipped_sports, sport_named
from formbook.data.store.kinds import RACES
from formbook.errors import FormbookError


def race_pools() -> list[str]:
    return sorted({*shipped_sports(), *store.pools(RACES.name)})


def pool_named(pool: str | None) -> str | None:
    """The race pool that a name means, if it means one."""
    if pool is None or pool in store.pools(RACES.name):
        return pool
    return sport.name if (sport := sport_named(pool)) else None


def require_teams(pool: str | None) -> None:
    """Refuse a pool of races where matches are meant."""
    if pool_named(pool):
        raise FormbookError(
            f'"{pool}" is a pool of races, not of teams. Change --pool, or use `formbook race`.'
        )


def is_racing(
    pool: str | None,
    results: Source | Sequence[Source],
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> bool:
    """Whether a command is about races: by its pool, or else by its files."""
    return pool_named(pool) is not None or holds_races(results, columns, encoding)
