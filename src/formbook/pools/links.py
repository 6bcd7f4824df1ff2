"""Find the sets of teams that results connect. Teams of different sets cannot be compared."""

from collections.abc import Collection, Iterable

import polars as pl

from formbook.data.matches import PLAYED, linked_teams
from formbook.errors import FormbookError
from formbook.pools.snapshot import shipped

# With fewer matches a team, ratings are still near their common prior, and may be compared.
_SETTLED = 4


def separate_sets(pool: str | None, matches: pl.DataFrame) -> list[set[str]]:
    """The sets of teams that have played each other often, and never an outsider; largest first."""
    snapshot = shipped(pool)
    rated = set(snapshot.teams) if snapshot else set()
    played = matches.filter(PLAYED).select("home_team", "away_team")
    outside = played.filter(~pl.all_horizontal(pl.all().is_in(rated)))
    counts = dict(outside["home_team"].value_counts().iter_rows())
    found = linked_teams(outside)
    apart = [
        teams
        for teams in found
        if not teams & rated and 2 * sum(counts.get(t, 0) for t in teams) >= _SETTLED * len(teams)
    ]
    if rated:
        apart.append(rated.union(*(teams for teams in found if teams & rated)))
    return sorted(apart, key=lambda teams: (-len(teams), min(teams)))


def require_linked(sets: Iterable[set[str]], teams: Collection[str], mend: str = "") -> None:
    """Refuse to compare teams from two separate sets."""
    apart = [min(shared) for members in sets if (shared := members.intersection(teams))]
    if len(apart) > 1:
        raise FormbookError(
            f"No result connects {apart[0]} with {apart[1]}, even through other teams, so they "
            "cannot be compared. Add matches between their leagues, such as cup ties, or "
            f"earlier seasons in which clubs changed division.{mend}"
        )
