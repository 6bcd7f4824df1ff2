"""What `add` and `update` hand to the store, for a pool of races."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

import polars as pl

from formbook.data import ibu_downloads
from formbook.data.matches import place
from formbook.data.race_history import assemble, sport_of
from formbook.data.readers import Source
from formbook.data.readers.dates import latest_today
from formbook.data.readers.races.results import read_races
from formbook.data.readers.races.tables import Hints
from formbook.data.sports import sport_named
from formbook.data.store.importer import Tables, is_score, read_downloads
from formbook.data.store.kinds import RACES
from formbook.errors import FormbookError, did_you_mean
from formbook.pools.race_checks import admitted

_IBU_SINCE = 2025  # the season in which the shipped ratings end


def read(sources: Sequence[Source], pool: str, hints: Hints) -> Tables:
    """Race files, once it is sure that they are ones that the pool takes, and already held."""
    for score in filter(is_score, sources):
        raise FormbookError(
            f'"{score}" is a match, and "{pool}" is a pool of races. Change --pool.'
        )
    tables, sport = read_races(sources, hints), sport_named(pool)
    for table in tables:
        for row in table.filter(pl.col("date") > latest_today()).iter_rows(named=True):
            raise FormbookError(
                f"{place(row)}: {row['date']} is in the future. Correct the date, "
                "or try the result out with --results."
            )
    tables = admitted(pool, tables)
    assemble([table.filter("typed") for table in tables], sport or sport_of(tables))
    return {RACES.name: tables}


def athlete_meant(alias: str, name: str, pool: str) -> str:
    """The one athlete of that name, unless they have raced against the alias."""
    from formbook.pools.race_history import load  # it brings in the models

    found = load(pool, [], None)
    meant = [athlete.name for athlete in found.directory.candidates(name)]
    if len(meant) != 1:
        mend = did_you_mean(name, meant or found.directory.athletes) or " Give the full name."
        raise FormbookError(f'"{name}" names {len(meant) or "none"} of the {pool} athletes.{mend}')
    both = [*meant, *(athlete.name for athlete in found.directory.candidates(alias))]
    if found.results.filter(pl.col("athlete").is_in(both))["race_id"].is_duplicated().any():
        raise FormbookError(f'"{alias}" cannot mean {meant[0]}: the two have raced each other.')
    return meant[0]


def download(
    base_url: str | None,
    since: int | None,
    earlier: Mapping[str, Mapping[str, Any]],
    progress: Callable[[int, int, str], None] | None,
) -> Tables:
    first = _IBU_SINCE if since is None else since
    results, lists = ibu_downloads.fetch_results(base_url, first, date.today(), earlier, progress)

    def top_level(files: list[str]) -> list[pl.DataFrame]:
        return admitted(ibu_downloads.POOL, read_races(files), strict=False)

    return read_downloads(results, RACES.name, top_level, lists) if results else {}
