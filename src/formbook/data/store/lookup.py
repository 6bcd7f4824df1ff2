"""Look up a pool, a stored match or a record, and list what is stored."""

import os
import re
from collections.abc import Collection
from datetime import date, timedelta

import polars as pl

from formbook.data.conflicts import describe
from formbook.data.consolidation import DECIDED
from formbook.data.matches import conform
from formbook.data.names import Names
from formbook.data.readers import Source
from formbook.data.readers.matches.scores import read_scores
from formbook.data.spellings import fold
from formbook.data.store.database import reading
from formbook.data.store.importer import is_score
from formbook.data.store.kinds import DOWNLOADS, Kind
from formbook.data.store.summaries import BACKFILLED
from formbook.data.store.views import all_versions, current, known_by, standing, visible
from formbook.errors import FormbookError, did_you_mean

_VERSUS = re.compile(r"\s+vs?\.?\s+", re.IGNORECASE)
_RECENT = timedelta(days=14)


def check_new_pool(pool: str, existing: Collection[str], *, declared: bool) -> None:
    """Refuse a name that is unfit for a pool or, unless `declared` new, is nearly another's."""
    from rapidfuzz.distance import OSA

    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", pool):
        raise FormbookError(f'"{pool}" cannot name a pool. Use letters, digits and hyphens.')
    for other in () if declared else sorted(existing):
        new, old = fold(pool), fold(other)
        siblings = new == f"wo{old}" or re.findall(r"\d", new) != re.findall(r"\d", old)
        slip = OSA.distance(new, old) <= 1 + (len(old) > 7) or (len(new) > 5 and new in old)
        if slip and not siblings:
            raise FormbookError(
                f'There is no pool "{pool}". Did you mean "{other}"? To begin it, pass --new-pool.'
            )


def require_pool(pool: str, existing: Collection[str]) -> None:
    if pool not in existing:
        raise FormbookError(
            f'There is no pool "{pool}".{did_you_mean(pool, existing)} '
            f"The pools: {', '.join(sorted(existing))}."
        )


def is_pairing(source: Source) -> bool:
    """Whether an argument is two teams, such as `Japan v Qatar`, and not a file."""
    return isinstance(source, str) and bool(_VERSUS.search(source)) and not os.path.exists(source)  # noqa: PTH110


def read_match(text: str, names: Names, day: date | None) -> pl.DataFrame:
    """The row that `Japan 2-1 Qatar` or `Japan v Qatar` describes, under the pool's names."""
    sides = _VERSUS.split(text.strip())
    if len(sides) == 2 and not is_score(text):
        row = {"home_team": sides[0], "away_team": sides[1], "source": f'"{text}"'}
        match = conform(pl.DataFrame([row | {"date": day, "typed": True}]))
    else:
        match = read_scores([text], day=day or date.today())
    for side in ("home_team", "away_team"):
        names.require(match[side].item(), match["source"].item())
    return conform(names.resolve(match))


def find_match(records: pl.DataFrame, match: pl.DataFrame, day: date | None) -> pl.DataFrame:
    """The stored meeting of a row's two teams, or no row.

    Without a day, it must be their only one, or their only result of the last two weeks.
    """
    wanted = match.row(0, named=True)
    sides = pl.col("home_team", "away_team").is_in([wanted["home_team"], wanted["away_team"]])
    meetings = records.filter(pl.all_horizontal(sides)).sort("date", "record")
    if day:
        meetings = meetings.filter(pl.col("date") == day)
    recent = meetings.filter(DECIDED, pl.col("date") >= date.today() - _RECENT)
    if meetings.height > 1 and recent.height != 1:
        listed = "; ".join(
            f"#{row['record']} {describe(row)}" for row in meetings.tail(4).to_dicts()
        )
        raise FormbookError(
            f"{wanted['source']} could be any of {meetings.height} stored matches, among them "
            f"{listed}. Give --date, or retract one by its number."
        )
    return meetings if meetings.height <= 1 else recent


def find_record(records: pl.DataFrame, number: str, pool: str, kind: str) -> pl.DataFrame:
    found = records.filter(pl.col("record").cast(pl.String) == number)
    if found.is_empty():
        raise FormbookError(
            f"{pool} has no record {number} among its {kind}. "
            f"`formbook stored --pool {pool} --kind {kind}` shows the numbers."
        )
    return found


def of_team(rows: pl.DataFrame, team: str, pool: str, shipped: set[str]) -> pl.DataFrame:
    """The rows of the records that name a team."""
    sides = [name for name in ("team", "home_team", "away_team") if name in rows]
    known = shipped.union(*(rows[side].drop_nulls().unique() for side in sides))
    team = Names(known, pool).require(team, "--team")
    named = pl.any_horizontal(False, *(pl.col(side) == team for side in sides))
    return rows.filter(named.any().over("record"))


def listing(pool: str, kind: Kind, as_of: date | None, *, history: bool) -> pl.DataFrame:
    """A pool's records and when each was last heard of; with `history`, every version."""
    versions = known_by(all_versions(pool, kind), kind, as_of).with_columns(backfilled=BACKFILLED)
    if history:
        # A correction may be written in several steps, all at the same instant.
        last = pl.struct("record", "observed_at").is_last_distinct()
        versions = versions.filter(last | pl.col("action").is_in(["add", "rename"]))
        order = pl.col("date").min().over("record"), "record", "observed_at"
        columns = "record", "action", *kind.schema, "observed_at", "backfilled", "recorded_at"
        return versions.sort(order, nulls_last=True, maintain_order=True).select(columns)
    latest = standing(versions).select("record", "observed_at", "backfilled")
    return (
        current(versions, kind)
        .join(latest.unique("record", keep="last"), "record")
        .sort(*kind.key, "record", nulls_last=True)
    )


def summary(as_of: date | None) -> pl.DataFrame:
    """How many records each pool has of each kind, and the days that they span."""
    with reading() as database:
        query = "SELECT DISTINCT pool, kind FROM batches WHERE kind != ? ORDER BY pool, kind"
        held = database.execute(query, (DOWNLOADS.name,)).fetchall() if database else []
    days = ((pool, kind, visible(pool, kind, as_of)["date"]) for pool, kind in held)
    return pl.DataFrame(
        [(pool, kind, len(each), each.min(), each.max()) for pool, kind, each in days],
        {"pool": str, "kind": str, "records": int, "first": date, "last": date},
        orient="row",
    )
