"""The public function that gives a competition's real standings."""

from collections.abc import Sequence
from typing import Any

from formbook.competitions.real_tables import RealTables
from formbook.data.readers import Source
from formbook.forecasts.loading import load_competition
from formbook.forecasts.spec import STANDINGS, ForecastSpec
from formbook.forecasts.tables import Table, standings


def table(competition: Source, results: Source | Sequence[Source] = (), **options: Any) -> Table:
    """The standings and the bracket, with the rule that decided each place.

    Args:
        competition, results: As for `forecast`.
        options: `as_of`, `seed` (which draws any lots), `order`, `season`, `division`, `stage`,
            `pool`, `meetings`, `withdrawn`, `columns`, `dates`, `encoding` and `new_teams`, as
            for `forecast`.

    Returns:
        A `Table`, with `rows`, `best`, `knockout`, `champion` and `prizes`.

    Example:
        >>> fb.table("euro-2024").champion
        'Spain'
    """
    spec = ForecastSpec.of(competition, results, options, STANDINGS)
    loaded = load_competition(spec)
    return standings(loaded, RealTables(loaded.progress, spec.seed))
