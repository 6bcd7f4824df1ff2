"""What `add` and `update` hand to the store, for a pool of races."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

import polars as pl

from formbook.data import ibu_downloads
from formbook.data.matches import place
from formbook.data.race_history import assemble, sport_of
from formbook.data.readers import Source
from formbook.data.readers.checks import latest_today
from formbook.data.readers.races import Hints, read_races
from formbook.data.sports import sport_named
from formbook.data.store.intake import Tables, read_downloads
from formbook.data.store.kinds import RACES
from formbook.errors import FormbookError

_IBU_SINCE = 2025  # the season in which the shipped ratings end


def read(sources: Sequence[Source], pool: str, hints: Hints) -> Tables:
    """Race files, once it is sure that they are of the pool's sport and already held."""
    tables, sport = read_races(sources, hints), sport_named(pool)
    for table in tables:
        for row in table.filter(pl.col("date") > latest_today()).iter_rows(named=True):
            raise FormbookError(
                f"{place(row)}: {row['date']} is in the future. Correct the date, "
                "or try the result out with --results."
            )
        other, titles = sport_of([table]), table["discipline"].unique()
        if sport and other.disciplines and not any(map(sport.find, titles)):
            raise FormbookError(
                f"{table['source'][0]} holds {other.title.lower()}, not {sport.title.lower()}. "
                f"Use --pool {other.name}."
            )
    assemble([table.filter("typed") for table in tables], sport or sport_of(tables))
    return {RACES.name: tables}


def download(
    base_url: str | None,
    since: int | None,
    earlier: Mapping[str, Mapping[str, Any]],
    progress: Callable[[int, int, str], None] | None,
) -> Tables:
    first = _IBU_SINCE if since is None else since
    results, lists = ibu_downloads.fetch_results(base_url, first, date.today(), earlier, progress)
    return read_downloads(results, RACES.name, read_races, lists) if results else {}
