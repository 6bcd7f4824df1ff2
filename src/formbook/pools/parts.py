"""The results that a pool shares with the others of `europe`.

A match between two clubs of a country with a pool of its own belongs to that part, and any other
to `europe`. A pool's competitions see the matches that belong to it, wherever they are stored, and
its ratings learn from all.
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import polars as pl

from formbook.competitions import catalog
from formbook.competitions.progress import Progress
from formbook.competitions.result_rows import rows_of
from formbook.data import store
from formbook.data.clubs import EUROPE, UEFA_LABELS, countries, family, spellings_in
from formbook.data.consolidation import DECIDED
from formbook.data.matches import HAS_RESULT, SCHEMA
from formbook.data.merge import merge
from formbook.data.tiers import is_continental
from formbook.errors import FormbookError
from formbook.pools.league_labels import with_league_codes
from formbook.pools.result_screen import own_rows
from formbook.pools.snapshot import TeamSnapshot
from formbook.pools.stored_names import respelled

_SIDES = pl.col("home_team", "away_team")
_PAIR = pl.concat_str(pl.min_horizontal(_SIDES), pl.max_horizontal(_SIDES), separator="\n")


class SharedResults(NamedTuple):
    beneath: list[pl.DataFrame]  # to be merged with the pool's own rows
    elsewhere: pl.DataFrame  # only to be rated
    notes: list[str]


def shared(
    pool: str, snapshot: TeamSnapshot, own: Sequence[pl.DataFrame], as_of: date | None
) -> SharedResults:
    """The shipped season and the other pools' stored results. `own` are the pool's own rows."""
    pairs = pl.concat([SCHEMA.to_frame(), *own], how="diagonal").select(_PAIR.unique()).to_series()
    repeats = _PAIR.is_in(pairs.implode())
    season, notes = snapshot.recent, list[str]()
    local = _belongs(pool, season)
    # A part's own leagues bring its share of the season.
    beneath = [season.filter(local | repeats if pool == EUROPE else ~local & repeats)]
    current, past = [season.filter(~local & ~repeats)], []
    for other in filter(store.pools().__contains__, family(pool)[1:]):
        rows, since = store.visible(other, as_of=as_of), pl.col("date") >= snapshot.whole.cutoff
        if EUROPE not in (pool, other) and rows.filter(since).is_empty():
            continue
        rows = respelled(other, own_rows(other, rows)[0])[0]
        if other == EUROPE:
            local = _belongs(pool, rows)
            local &= ~pl.int_range(pl.len()).is_in(_in_cups(rows, local))
        else:  # all that a part stores is its own, but for its clubs' matches in UEFA's cups
            cups = [label for label in rows["tournament"].unique() if label in UEFA_LABELS]
            local = pl.col("tournament").is_in(cups if pool == EUROPE else []).fill_null(False)
        ours, theirs = rows.filter(local | repeats), rows.filter(~local & ~repeats, DECIDED)
        try:
            current = [merge([*current, theirs.filter(since)])]
        except FormbookError as error:
            notes.append(f"The results stored in {other} are left out. {error}")
            continue
        beneath.append(ours)
        past += [theirs.filter(~since)] * (pool == EUROPE)
    elsewhere = pl.concat([*past, *current]).filter(pl.col("date") < (as_of or date.max))
    return SharedResults([rows for rows in beneath if rows.height], elsewhere, notes)


def with_shipped_season(history: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For a snapshot: a history of europe as it is rated, and the competitions' later results."""
    leagues = [table for name, spec in catalog.leagues().items() for table in spec.results(name)]
    cups = [catalog.shipped(e.name).results() for e in catalog.entries() if e.pool == EUROPE]
    later = pl.concat([*leagues, *cups]).filter(HAS_RESULT, pl.col("date") > history["date"][-1])
    return with_league_codes(history), with_league_codes(later.sort("date", maintain_order=True))


def _belongs(pool: str, rows: pl.DataFrame) -> pl.Expr:
    """A league's match is its country's, even if its clubs are on no list."""
    labels, label = rows["tournament"].drop_nulls().unique(), pl.col("tournament")
    domestic = ~label.is_in([*filter(is_continental, labels)]).fill_null(False)
    lands = [land for land in countries().values() if land.pool and pool in (EUROPE, land.pool)]
    codes = {club: land.code for land in lands for club in spellings_in(land.code)}
    home, away = (
        pl.col(side).replace_strict(codes, default=None) for side in ("home_team", "away_team")
    )
    in_league = label.is_in([division for land in lands for division in land.divisions])
    of_a_part = (in_league | domestic & (home == away)).fill_null(False)
    return ~of_a_part if pool == EUROPE else of_a_part


def _in_cups(rows: pl.DataFrame, local: pl.Expr) -> list[int]:
    """The rows that have no label, and fill a fixture of a shipped cup."""
    days = rows.filter(local, pl.col("tournament").is_null())["date"]
    found = []
    for entry in catalog.entries():
        if entry.pool == EUROPE and days.is_between(entry.start, entry.end).any():
            cup = catalog.shipped(entry.name)
            matches = Progress(cup, rows_of(cup, merge([cup.results(), rows]))).matches
            found += [(m.result["date"], {m.home, m.away}) for m in matches if m.result]
    sides = rows.select("date", _SIDES).iter_rows() if found else ()
    return [k for k, (day, *pair) in enumerate(sides) if (day, {*pair}) in found]
