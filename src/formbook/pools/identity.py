"""A pool's sport, kind, category and country: as stated, or as its results show."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import polars as pl

from formbook.data.categories import (
    MEN,
    SENIOR,
    WOMEN,
    category_in_name,
    sex_of_folder,
    split_category,
    stated_category,
)
from formbook.data.clubs import stated_pools
from formbook.data.home import home
from formbook.data.matches import teams_of
from formbook.data.sections import Name, Section
from formbook.data.tiers import is_cup
from formbook.data.toml_files import read_toml
from formbook.errors import FormbookError
from formbook.goals.kinds import kind_of
from formbook.goals.sports import FOOTBALL, MatchSport, match_sport, sport_of
from formbook.notes import Note, Remedy, option

ANY = "any"


class PoolIdentity(Section):
    """A pool's table in pools.toml. What it leaves out is worked out from the results."""

    sport: Name | None = None
    """Its sport, as for `--sport`."""
    kind: Literal["clubs", "nations"] | None = None
    """Which of the models' two sets of parameters it uses."""
    category: Name | None = None
    """Whose results it takes: "men", "women", "under-21" and so on, or "any"."""
    countries: tuple[Name, ...] = ()
    """The spellings of the one country that its clubs are from."""
    divisions: tuple[Name, ...] = ()
    """That country's division codes, such as "E0"."""

    def takes(self, label: str | None) -> bool:
        """Whether a competition of this name may be the pool's."""
        category = stated_category(label)
        if category is None or self.category in (None, ANY, category):
            return True
        (sex, age), (own_sex, own_age) = split_category(category), split_category(self.category)
        # An "Under-21 Cup" does not say that it is men's, nor a "Youth Cup" for which age.
        alike = {age.partition("-")[0], own_age.partition("-")[0]} == {"youth", "under"}
        return (age == own_age or alike) and (sex == own_sex or (sex == MEN and age != SENIOR))


def stated(pool: str | None) -> PoolIdentity:
    """What the package says of a shipped pool, or the user's pools.toml of another."""
    if pool in stated_pools():
        return PoolIdentity.model_construct(**stated_pools()[pool])
    path = home() / "pools.toml"
    if pool and path.is_file() and pool in (own := read_toml(path)):
        identity = PoolIdentity.check(own[pool], f"{path}, [{pool}]")
        if identity.category in (None, ANY):
            return identity
        if category := stated_category(identity.category):
            return identity.model_copy(update={"category": category})
        raise FormbookError(
            f'{path}, [{pool}]: "{identity.category}" is not a category. Write "men", "women", '
            f'an age group such as "under-21", or "{ANY}".'
        )
    return PoolIdentity.model_construct()


def identify(
    pool: str | None, results: pl.DataFrame, known: PoolIdentity | None = None
) -> PoolIdentity:
    """All that a pool is: what is stated or `known` of it, and the rest from its results."""
    identity = known or stated(pool)
    found = {
        "kind": identity.kind or kind_of(results),
        "category": identity.category or category_of_results(results, pool),
    }
    return identity.model_copy(update=found)


def identify_sport(
    pool: str | None, named: Sequence[str | None], results: pl.DataFrame, notes: list[str]
) -> MatchSport:
    """The sport that the pool, the user or a format names, or else the one that the scores show."""
    shipped_ = pool in stated_pools()
    own = FOOTBALL if shipped_ else stated(pool).sport
    sports = [*{(s := match_sport(name)).name: s for name in (own, *named) if name}.values()]
    if len(sports) > 1:
        whose = f"The pool {pool}" if own else "The competition"
        first, second = sports[:2] if own else sports[1::-1]
        raise FormbookError(f"{whose} is of {first.title}, not of {second.title}.")
    if shipped_:  # its results are screened one source at a time
        return sports[0]
    sport = sport_of(sports[0].name if sports else None, results)
    if sport.sign:
        how = "" if sport.scores else " How its scores vary is fitted to these results."
        text = f"Assumed: this is {sport.title}, as {sport.sign}.{how}"
        notes.append(Note(text, Remedy("{} names the sport.", option("--sport"))))
    return sport


def sport_statement(pool: str, sport: str | None) -> tuple[Path, bytes] | None:
    """The user's pools.toml as it must become for a pool to keep its sport, if it must change."""
    if not sport or pool in stated_pools() or stated(pool).sport:
        return None
    path = home() / "pools.toml"
    if path.is_file() and pool in read_toml(path):
        raise FormbookError(f'Put sport = "{sport}" under [{pool}] in {path}, and add them again.')
    before = path.read_bytes() + b"\n" if path.is_file() else b""
    return path, before + f'[{json.dumps(pool, ensure_ascii=False)}]\nsport = "{sport}"\n'.encode()


def category_of_results(results: pl.DataFrame, pool: str | None) -> str:
    """By the columns for sex and age group; else by the labels, the teams' names or the pool's."""
    named = results.select(category_in_names(results)).to_series().mode().sort()
    sex, age = split_category(
        _labelled_category(results) or next(iter(named), None) or stated_category(pool)
    )
    marks = results.select("age_group", sex=sex_of_rows(results))
    sex, age = (
        next(iter(marks[column].drop_nulls().mode().sort()), otherwise)
        for column, otherwise in (("sex", sex), ("age_group", age))
    )
    return " ".join([WOMEN] * (sex == WOMEN) + [age] * (age != SENIOR)) or MEN


def sex_of_rows(table: pl.DataFrame) -> pl.Expr:
    """By their column, or else by their files' folders."""
    files = table.select(pl.col("source").filter(pl.col("line").is_not_null()).unique()).to_series()
    said = {source: sex for source in files if (sex := sex_of_folder(source))}
    if not said:
        return pl.col("sex")
    return pl.col("sex").fill_null(pl.col("source").replace_strict(said, default=None))


def category_in_names(table: pl.DataFrame) -> pl.Expr:
    """The category that both sides have in their names. One alone may play in a senior league."""
    named = {team: category for team in teams_of(table) if (category := category_in_name(team))}
    if not named:
        return pl.lit(None, pl.String)
    home, away = (
        pl.col(side).replace_strict(named, default=None, return_dtype=pl.String)
        for side in ("home_team", "away_team")
    )
    return pl.when(away.is_not_null()).then(home)


def _labelled_category(results: pl.DataFrame) -> str | None:
    """Many labels say nothing of their sex, so it takes only a few that do."""
    labels = results["tournament"].value_counts().rows()
    rows, competitions = Counter[str](), Counter[str]()
    for label, count in labels:
        if category := stated_category(label):
            rows[category] += count
            competitions[category] += 1
    for category, count in sorted(rows.items(), key=lambda item: (-item[1], item[0]))[:1]:
        leagues = [
            n for label, n in labels if label and not (is_cup(label) or stated_category(label))
        ]
        if kind_of(results) == "clubs" and sum(leagues) >= count / 2:
            return None  # an ordinary league beside a women's or a youth one
        if 4 * count >= results.height or competitions[category] >= 3:
            return category
    return None
