"""Read match files, resolve their team names and merge them into one table."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from formbook.data.conflicts import without_stand_ins
from formbook.data.matches import teams_of
from formbook.data.merge import merge
from formbook.data.names import Names, check_slips
from formbook.data.readers import DateOrder, Source


def gather(
    sources: Source | Sequence[Source],
    *,
    pool: str | None,
    known: Iterable[str] = (),
    beneath: Sequence[pl.DataFrame] = (),
    new_teams: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Read the sources, resolve their names and lay them over the canonical tables `beneath`."""
    from formbook.data.readers.matches.results import read_matches

    tables = read_matches(sources, columns=columns, dates=dates, encoding=encoding)
    names = Names(set(known).union(*map(teams_of, beneath)), pool)
    return merge([*beneath, *prepare(tables, names, new_teams)])


def prepare(
    tables: Sequence[pl.DataFrame],
    names: Names,
    new_teams: Iterable[str] = (),
    *,
    founding: bool = False,
) -> list[pl.DataFrame]:
    """Make freshly read tables fit to merge, and return them in the order given.

    Providers are named first, so that their debutants are known to the typed rows. With nothing
    to check them against, or when `founding` says so, typed rows are the pool's history, and
    only a likely slip is refused.
    """
    typed = [bool(table["typed"].any()) for table in tables]
    strict = not all(typed) or (bool(names.known) and not founding)
    named = {i: names.resolve(table) for i, table in enumerate(tables) if not typed[i]}
    names.admit(new_teams)
    own = {i: names.resolve(table, strict=strict) for i, table in enumerate(tables) if typed[i]}
    if own and not strict:
        check_slips(pl.concat(own.values()), {*map(names.canonical, new_teams)})
    return [without_stand_ins(table) for _, table in sorted((named | own).items())]


def with_grounds(matches: pl.DataFrame, sources: Sequence[pl.DataFrame], kind: str) -> pl.DataFrame:
    """Rate an international on neutral ground if its source leaves the ground blank.

    That holds only for `sources` that do mark home matches. In any other, and for clubs, the
    side listed first is at home.
    """
    if kind != "nations" or not matches["neutral"].has_nulls():
        return matches
    marking = {name for table in sources for name in table.filter(neutral=False)["source"].unique()}
    blank = pl.col("source").is_in(marking) & pl.col("home_score").is_not_null()
    return matches.with_columns(pl.col("neutral").fill_null(pl.when(blank).then(True)))
