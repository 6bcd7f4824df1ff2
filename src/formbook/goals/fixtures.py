"""The columns of a match table that models read, as arrays."""

import re
from collections.abc import Sequence
from datetime import date
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from formbook.arrays import Floats, Integers

YEAR = 365.25
_EPOCH = date(1970, 1, 1)
_EXTRA_TIME_EXPOSURE = 120 / 90


class Importance(IntEnum):
    """What is at stake in a match, judged from its `tournament`."""

    ORDINARY = 0  # qualifiers, leagues, and matches with no label
    FRIENDLY = 1
    MINOR = 2  # regional and invitational cups
    FINALS = 3  # the World Cup and the continental championships


_LABELS = (
    (Importance.FRIENDLY, r"friendl|fifa series"),
    (Importance.ORDINARY, r"qualif|league"),
    (
        Importance.FINALS,
        r"\b(world cup|euro|copa am[eé]rica|afcon|africa\w* cup of nations|asian cup|gold cup"
        r"|oceania nations cup|confederations cup)\b",
    ),
    (Importance.MINOR, r"cup|copa|coupe|games|tournament|championship|trophy"),
)


@lru_cache(maxsize=2**12)
def importance(tournament: str) -> Importance:
    matching = (level for level, label in _LABELS if re.search(label, tournament, re.IGNORECASE))
    return next(matching, Importance.ORDINARY)


def day_number(on: date) -> float:
    return float((on - _EPOCH).days)


class NameIndex(NamedTuple):
    """The names that a model has met, numbered in order of appearance."""

    teams: tuple[str, ...] = ()
    tournaments: tuple[str, ...] = ()
    seasons: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()  # of shots and xG


class Fixtures(NamedTuple):
    """Matches with their names replaced by positions in a `NameIndex`."""

    day: Floats  # days since 1970; minus infinity if unknown, so that no time has passed
    home: Integers
    away: Integers
    tournament: Integers
    season: Integers  # -1 if unknown
    importance: Integers
    at_home: Floats  # 1, or 0 on neutral ground
    host: Integers  # the team that `country` names, or -1


class Goals(NamedTuple):
    home: Floats
    away: Floats
    exposure: Floats  # time played, in units of 90 minutes


def encode(matches: pl.DataFrame, index: NameIndex) -> tuple[Fixtures, NameIndex]:
    """Number a table's teams and tournaments, adding new ones to the end of the index."""
    rows = np.arange(2 * matches.height).reshape(2, -1).T.ravel()
    sides = pl.concat([matches["home_team"], matches["away_team"]]).gather(rows)
    team, teams = number(sides, index.teams)
    labels = matches["tournament"].cast(pl.String).fill_null("")
    tournament, tournaments = number(labels, index.tournaments)
    _, seasons = number(matches["season"].drop_nulls(), index.seasons)
    fixtures = Fixtures(
        day=matches["date"].cast(pl.Int32).cast(pl.Float64).fill_null(-np.inf).to_numpy().copy(),
        home=team[::2].copy(),
        away=team[1::2].copy(),
        tournament=tournament,
        season=_positions(matches["season"], seasons),
        importance=np.array([importance(name) for name in tournaments], np.int64)[tournament],
        at_home=1.0 - matches["neutral"].cast(pl.Boolean).fill_null(False).to_numpy(),
        host=_positions(matches["country"], teams),
    )
    return fixtures, NameIndex(teams, tournaments, seasons, index.counters)


def number(names: pl.Series, known: Sequence[str]) -> tuple[Integers, tuple[str, ...]]:
    """Each name's position in `known`, once that has been extended by the new names."""
    extended = tuple(dict.fromkeys([*known, *names.unique(maintain_order=True)]))
    return _positions(names, extended), extended


def _positions(names: pl.Series, known: Sequence[str]) -> Integers:
    codes = names.cast(pl.String).cast(pl.Enum(known), strict=False).to_physical()
    return codes.cast(pl.Int64).fill_null(-1).to_numpy().copy()


def goals(results: pl.DataFrame) -> Goals:
    extra_time = results["extra_time"].fill_null(False).to_numpy()
    return Goals(
        results["home_score"].to_numpy().astype(np.float64),
        results["away_score"].to_numpy().astype(np.float64),
        np.where(extra_time, _EXTRA_TIME_EXPOSURE, 1.0),
    )


def canonical_order(results: pl.DataFrame) -> Integers:
    """An order for the rows of a date that ignores how they, and their two sides, were listed."""
    home_first = pl.col("home_team") < pl.col("away_team")
    keys = [
        pl.when(home_first).then(f"{first}_{column}").otherwise(f"{second}_{column}")
        for column in ("team", "score")
        for first, second in (("home", "away"), ("away", "home"))
    ]
    host = pl.when(~pl.col("neutral").fill_null(False)).then(home_first)
    order = pl.arg_sort_by("date", *keys, host, "tournament", "country", "extra_time")
    return results.select(order).to_series().to_numpy().astype(np.int64)


def appearances(fixtures: Fixtures, before: Floats, teams: int) -> Floats:
    """Each team's count of matches and the day of its last, as (teams, 2), brought up to date."""
    record = np.vstack([before, np.tile([0, -np.inf], (teams - len(before), 1))])
    for side in (fixtures.home, fixtures.away):
        record[:, 0] += np.bincount(side, minlength=teams)
        np.maximum.at(record[:, 1], side, fixtures.day)
    return record


def rating_table(teams: Sequence[str], record: Floats, **columns: Floats) -> pl.DataFrame:
    """The table that `Model.ratings` returns, from `appearances` and a model's own columns."""
    return pl.DataFrame(
        {
            "team": pl.Series(teams, dtype=pl.String),
            **columns,
            "matches": record[:, 0].astype(np.int64),
            "last_played": pl.Series(record[:, 1].astype(np.int32)).cast(pl.Date),
        }
    ).sort("rating", "team", descending=[True, False])
