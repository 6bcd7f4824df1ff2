"""Which pools there are, and which teams they know."""

from collections.abc import Sequence

from formbook.competitions import catalog
from formbook.data import store
from formbook.data.matches import teams_of
from formbook.data.names import Names
from formbook.errors import FormbookError
from formbook.pools.snapshot import shipped, shipped_pools

DEFAULT_POOL = "men-international"


def known_teams(pool: str) -> set[str]:
    """The teams that a pool knows without any stored result."""
    seasons = (facts for spec in catalog.leagues(pool).values() for facts in spec.seasons.values())
    teams = {team for facts in seasons for team in facts.teams}
    if snapshot := shipped(pool):
        return teams | set(snapshot.teams)
    entries = (entry for entry in catalog.entries() if entry.pool == pool)
    return teams | {team for entry in entries for team in catalog.shipped(entry.name).teams}


def known_pools() -> list[str]:
    """Shipped and stored pools."""
    return sorted({*shipped_pools(), *(entry.pool for entry in catalog.entries()), *store.pools()})


def names_of(pool: str) -> Names:
    return Names(known_teams(pool) | teams_of(store.visible(pool)), pool)


def pool_of(teams: Sequence[str]) -> str:
    """The pool that knows these teams: the default if it does, else the only other one."""

    def known(pool: str) -> int:
        names = names_of(pool)
        return sum(names.find(team) is not None for team in teams)

    if all(map(Names(known_teams(DEFAULT_POOL), DEFAULT_POOL).find, teams)):
        return DEFAULT_POOL
    counts = {pool: known(pool) for pool in dict.fromkeys([DEFAULT_POOL, *known_pools()])}
    fitting = [pool for pool, count in counts.items() if count == max(counts.values())]
    if len(fitting) > 1 and counts[fitting[0]] == len(teams):
        raise FormbookError(f"These teams are in {' and '.join(fitting)}. Choose with --pool.")
    return fitting[0]
