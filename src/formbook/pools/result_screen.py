"""Refuse results that are not a pool's: of another sex, age group, country or sport."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

import polars as pl

from formbook.data import store
from formbook.data.categories import (
    sex_of_folder,
    split_category,
    stated_category,
)
from formbook.data.clubs import stated_pools
from formbook.data.home import home
from formbook.data.matches import PLAYED, place, teams_of
from formbook.data.names import Names
from formbook.data.spellings import fold, listed_pools, listed_teams, look_up, shipped_aliases
from formbook.data.tiers import is_cup
from formbook.errors import FormbookError, log
from formbook.goals.kinds import KINDS, kind_of, unlike_football
from formbook.goals.sports import require_finals, sport_of
from formbook.notes import Note, Remedy, command
from formbook.pools.catalog import DEFAULT_POOL, known_teams
from formbook.pools.identity import (
    ANY,
    PoolIdentity,
    category_in_names,
    category_of_results,
    sex_of_rows,
    stated,
)
from formbook.pools.ledger import ABSENT
from formbook.pools.snapshot import shipped

_DIVISION_CODE = re.compile(r"(?:[BDEFGINPT]|S[CP])\d|EC")  # football-data.co.uk's
_STRAY = 0.01  # up to this share of a provider's history is set aside, and the rest loads
_KNOWN = 0.25  # a division of the pool's country has this share of its teams, or more
_SHARED = 0.1  # no larger share of one pool's matches is another's by chance
_RESULT = ["date", "home_team", "away_team", "home_score", "away_score"]
_A_LEAGUE = 6  # teams
_ENOUGH = 20  # results that can be told from a pool's own


def screen(
    pool: str | None, tables: Sequence[pl.DataFrame], stored: pl.DataFrame | None = None
) -> tuple[list[pl.DataFrame], PoolIdentity | None]:
    """Refuse results that are not the pool's: of another sex, age group, country or sport.

    A few such rows in a provider's history are set aside instead. A pool with nothing stated or
    stored is whatever most of these results are. Also returns what that showed of the pool.
    """
    if not any(table.height for table in tables):
        return list(tables), None
    if pool in stated_pools():
        identity = stated(pool)
        for table in tables:
            _check_country(str(pool), identity, table)
            _check_history(str(pool), table)
        return [_of_category(pool, identity, table, None) for table in tables], identity

    stored = store.visible(pool) if pool and stored is None else stored
    founding = [stored] if stored is not None and stored.height else []
    basis = pl.concat(founding or tables, how="diagonal")
    if founding and not basis["sex"].count():  # a new copy of a stored match may say whose it is
        again = (table.join(basis, _RESULT, "semi") for table in tables if table["sex"].count())
        basis = pl.concat([basis, *again], how="diagonal")
    identity = stated(pool)
    identity = identity.model_copy(
        update={"category": identity.category or category_of_results(basis, pool)}
    )
    for table in tables if founding else ():
        if identity.sport:
            require_finals(sport_of(identity.sport, table), table)
        else:
            _check_sport(table, unlike_football(basis) is None, pool)
    _check_alike(
        pool, identity, [table for table in (*founding, *tables) if table.height >= _ENOUGH]
    )
    return [_of_category(pool, identity, table, basis) for table in tables], identity


def own_rows(pool: str | None, stored: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Stored rows less those of another category than a shipped pool's, and a note of them."""
    if pool not in stated_pools() or stored.is_empty():
        return stored, []
    sign = _foreign(stated(pool), stored)
    if (others := stored.select(sign).to_series().drop_nulls()).is_empty():
        return stored, []
    text = f"Left out as not {pool}'s: {len(others):,} stored matches. For one, {others[0]}."
    mend = Remedy("{} withdraws them.", command("retract"))
    return stored.filter(sign.is_null()), [Note(text, mend)]


def require_category(pool: str | None, *titles: str | None) -> None:
    """Refuse a competition whose title says that it is not the pool's."""
    for title in titles:
        if pool in stated_pools() and not stated(pool).takes(title):
            raise FormbookError(
                f'"{title}" is for {stated_category(title)}, and the pool {pool} rates '
                f"{stated(pool).category}. Name another pool, or give results with --results."
            )


def _foreign(identity: PoolIdentity, table: pl.DataFrame, *, by_name: bool = False) -> pl.Expr:
    """For each row that the pool does not take, the words that show it. Null for the others."""
    signs = [pl.repeat(None, pl.len(), dtype=pl.String)]
    for column in ("tournament", "stage", "group"):
        labels = (label for label in table[column].unique() if not identity.takes(label))
        said = {label: f'"{label}" is for {stated_category(label)}' for label in labels}
        if said:
            signs.append(pl.col(column).replace_strict(said, default=None, return_dtype=pl.String))
    sex, age = split_category(identity.category)
    marks = (sex_of_rows(table), sex), (pl.col("age_group"), age)
    others: list[pl.Expr] = [pl.when(mark != own).then(mark) for mark, own in marks]
    if by_name:
        others.append(category_in_names(table))
    if identity.category != ANY and table.select(pl.coalesce(others).count()).item():
        signs.append(pl.format("{} v {} is for {}", "home_team", "away_team", pl.coalesce(others)))
    return pl.coalesce(signs).alias("sign")


def _regulars(identity: PoolIdentity, results: pl.DataFrame) -> set[str]:
    """The teams that a foreign row could be mistaken for. Clubs of any league may meet in a cup."""
    own = results.filter(_foreign(identity, results).is_null())
    if (identity.kind or kind_of(results)) == "nations":
        return teams_of(own)
    cups = [label for label in own["tournament"].unique() if is_cup(label)]
    return teams_of(own.filter(~pl.col("tournament").is_in(cups).fill_null(False))) or teams_of(own)


def _of_category(
    pool: str | None, identity: PoolIdentity, table: pl.DataFrame, basis: pl.DataFrame | None
) -> pl.DataFrame:
    """Given the pool's `basis` of results, a foreign row matters only beside one of their teams."""
    sign = _foreign(identity, table, by_name=basis is None)
    foreign = sign.is_not_null()
    if not table.select(foreign.any()).item():
        return table
    if basis is not None:
        scope = _regulars(identity, basis)
        foreign &= pl.any_horizontal(pl.col("home_team", "away_team").is_in(scope))
    if (others := table.filter(foreign)).is_empty():
        return table
    row = others.with_columns(sign).row(0, named=True)
    whose = f"the pool {pool} is" if pool else "the other results are"
    found = f"{place(row)}: {row['sign']}, and {whose} for {identity.category}."
    if not row["typed"] and others.height <= _STRAY * table.height:
        log.warning("%s Set aside: %s such rows.", found, f"{others.height:,}")
        return table.filter(~foreign)
    mend = "Keep such results apart, in a file and a pool of their own."
    if not row["sex"] and sex_of_folder(row["source"]) not in (None, identity.category):
        mend += " If its folder's name misleads, move the file."
    if not pool and not (row["sex"] or row["age_group"]):
        mend += " If they are the same teams, say whose all rows are in a sex or age_group column."
    elif pool and pool not in stated_pools():
        mend += (
            f' If they are the same teams, put category = "{ANY}" under [{pool}] in '
            f"{home() / 'pools.toml'}."
        )
    raise FormbookError(f"{found} {mend}")


def _check_sport(table: pl.DataFrame, of_football: bool, pool: str | None) -> None:
    if of_football and (sign := unlike_football(table)):
        raise FormbookError(
            f"{table['source'][0]}: these are not football scores, as {sign}, and {pool} is a "
            "pool of football. Keep another sport in a pool of its own."
        )


def _check_country(pool: str, identity: PoolIdentity, table: pl.DataFrame) -> None:
    """Each competition in a table must be of the pool's country, by its code, column and teams."""
    _check_sport(table, True, pool)
    names = Names(known_teams(pool) | listed_teams(pool), pool)
    if identity.kind == "nations":
        parts = [table] if table.height else []
    else:
        parts = table.partition_by("tournament", maintain_order=True)
    for part in parts:
        row, teams = part.row(0, named=True), teams_of(part)
        label, country = row["tournament"], part["country"].mode().sort()[0]
        known = sum(names.find(team) is not None for team in teams)
        if label in identity.divisions:
            reason = None
        elif identity.divisions and _DIVISION_CODE.fullmatch(label or ""):
            reason = f"its division is {label}"
        elif identity.countries and country and not is_cup(label):
            abroad = fold(country) not in map(fold, identity.countries)
            reason = f"its country is {country}" if abroad else None
        elif (
            names.known
            and not row["typed"]
            and known < (1 if is_cup(label) else _KNOWN * len(teams))
        ):
            reason = f"the pool knows {known} of the {len(teams)} teams of its competition"
        elif len(teams) >= _A_LEAGUE and known < _KNOWN * len(teams):
            reason = next((f"its teams are of {other}" for other in _listing(teams)), None)
        else:
            reason = None
        if reason:
            land = next(iter(identity.countries), pool.title())
            whose = f"clubs in {land}" if identity.kind == "clubs" else "national teams"
            raise FormbookError(
                f"{place(row)}: {row['home_team']} v {row['away_team']} is not a match of {pool}, "
                f"which rates {whose}: {reason}. Name another pool, or use the file alone."
            )
        if shipped(pool) and identity.divisions and not row["typed"] and 2 * known < len(teams):
            log.warning(
                "%s: %s brings %s clubs that are new to %s.",
                *(row["source"], label or "this", len(teams) - known, pool),
            )


def _listing(teams: set[str]) -> Iterator[str]:
    """The shipped pools that list most of these teams."""
    for pool in listed_pools():
        aliases = shipped_aliases(pool)
        if 2 * sum(look_up(team, aliases) is not None for team in teams) > len(teams):
            yield pool


def _check_alike(pool: str | None, identity: PoolIdentity, sources: list[pl.DataFrame]) -> None:
    """Refuse nations beside clubs, and the men's internationals beside others of the same names."""
    if len(sources) < 2:
        return
    mend = "Keep them apart, each in a pool of its own."
    by_kind = {identity.kind or kind_of(source): source for source in sources}
    if len(by_kind) > 1 and not set.intersection(*map(teams_of, by_kind.values())):
        nations, clubs = (by_kind[kind]["source"][0] for kind in KINDS)
        raise FormbookError(f"{nations} is of national teams, and {clubs} of clubs. {mend}")
    if "nations" in by_kind and identity.category != ANY:
        shares = [(share, each) for each in sources if (share := _shipped_share(each)) is not None]
        mens = [each for share, each in shares if share > 1 - _KNOWN]
        for other in (each for share, each in shares if mens and share < _KNOWN):
            if 2 * len(teams_of(other) & teams_of(mens[0])) > len(teams_of(other)):
                raise FormbookError(
                    f"{mens[0]['source'][0]} has the men's internationals, and "
                    f"{other['source'][0]} has other matches under the same names, such as "
                    f"women's or youth ones. {mend}"
                )


def _shipped_share(table: pl.DataFrame) -> float | None:
    """The share of a table's past results that are men's internationals, if it has enough."""
    snapshot = shipped(DEFAULT_POOL)
    assert snapshot
    early = table.filter(PLAYED, pl.col("date") < snapshot.whole.cutoff).top_k(500, by="date")
    if early.height < _ENOUGH:
        return None
    return _held_by(DEFAULT_POOL, early) / early.height


def _held_by(pool: str, results: pl.DataFrame) -> int:
    """How many of these matches a pool's shipped ratings hold."""
    if not (snapshot := shipped(pool)):
        return 0
    results = results.filter(PLAYED, pl.col("date") <= snapshot.checkpoints[-1].cutoff).tail(500)
    if results.is_empty():
        return 0
    names = Names(snapshot.teams, pool)
    spelled = {team: names.canonical(team) for team in teams_of(results)}
    sides = pl.col("home_team", "away_team").replace(spelled)
    return int((snapshot.news(results.with_columns(sides))[0] != ABSENT).sum())


def _check_history(pool: str, table: pl.DataFrame) -> None:
    """Women's and youth internationals often bear the men's names, but are other matches."""
    if table.is_empty():
        return
    source = table["source"][0]
    if not stated(pool).takes(name := PurePath(source).stem):
        raise FormbookError(
            f"{source}: by its name this file is for {stated_category(name)}, and the pool {pool} "
            f"rates {stated(pool).category}. Name another pool, or rename the file if it misleads."
        )
    if pool == DEFAULT_POOL and (share := _shipped_share(table)) is not None and share < _KNOWN:
        raise FormbookError(
            f"{source}: these are not the results of {pool}. The pool has every men's "
            f"international of their days, and only {share:.0%} of the file's are among them. "
            "Women's results belong in women-international, and youth ones in a pool of their own."
        )
    # Men and women of two nations seldom meet within a day, so a few such matches tell whose it is.
    nations = [name for name, facts in stated_pools().items() if facts["kind"] == "nations"]
    for other in (name for name in nations if name != pool and pool in nations):
        held = _held_by(other, table)
        if held > max(1, _SHARED * min(table.height, 500)):
            raise FormbookError(
                f"{source}: these are not the results of {pool}, as {held} of its latest are "
                f"matches of {other}. Name that pool, or keep men's and women's results apart."
            )
